#!/opt/yt/bin/python -I
"""The `init_*` programs: each must reach the proxy with its token, and then the simulator migrates the tables."""

import argparse
import json
import os
import socket
import sys

from yt.wrapper import YtClient

parser = argparse.ArgumentParser()
parser.add_argument("--proxy", required=True)
parser.add_argument("--latest", action="store_true", required=True)
parser.add_argument("--force", action="store_true")
YtClient(parser.parse_args().proxy, token=os.environ["YT_TOKEN"]).get("//sys/@cluster_name")

simulator = socket.create_connection(os.environ["STAND_IN_SIMULATOR"].split(":")).makefile("rw")
job = {"namespace": os.environ["K8S_POD_NAMESPACE"], "name": os.environ["K8S_POD_NAME"]}
print(json.dumps({"job": job}), file=simulator, flush=True)
sys.exit(json.loads(simulator.readline())["failure"])
