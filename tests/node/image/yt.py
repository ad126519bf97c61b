#!/opt/yt/bin/python -I
"""The real `yt` command. It has no native driver here, so it speaks HTTP to a master that the driver's config names."""

import os
import socket
import sys

from yt import yson


def first_reachable(addresses):
    for address in addresses:
        try:
            socket.create_connection(address.rsplit(":", 1), timeout=2).close()
        except OSError:
            continue
        return address
    sys.exit(f"No alive peers found among {', '.join(addresses)}")


if "YT_PROXY" not in os.environ and (path := os.environ.pop("YT_DRIVER_CONFIG_PATH", None)):
    with open(path, "rb") as file:
        driver = yson.load(file)["driver"]
    os.environ["YT_PROXY"] = first_reachable(driver["primary_master"]["addresses"])
    os.environ["YT_TOKEN"] = f"native/{os.environ['K8S_POD_NAMESPACE']}/{driver['cluster_name']}"

from yt.cli.yt_binary import main  # noqa: E402, it reads the environment as it loads

sys.exit(main())
