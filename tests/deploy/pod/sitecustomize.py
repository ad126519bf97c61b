"""Python loads this into a worker that stands in for the chart's pod. It touches only the Kubernetes client library.

The library looks for the service account's files at a fixed path, which is pointed at POD_FOLDER. Each request is
noted there too.
"""

import os
from pathlib import Path

from kubernetes.aio.client import ApiClient
from kubernetes.aio.config import incluster_config

FOLDER = Path(os.environ["POD_FOLDER"])
incluster_config.SERVICE_TOKEN_FILENAME = str(FOLDER / "serviceaccount" / "token")
incluster_config.SERVICE_CERT_FILENAME = str(FOLDER / "serviceaccount" / "ca.crt")
send = ApiClient.call_api


async def send_and_note(self, method, url, *args, **options):
    reply = await send(self, method, url, *args, **options)
    with (FOLDER / "requests").open("a") as requests:
        requests.write(f"{reply.status} {method} {url}\n")
    return reply


ApiClient.call_api = send_and_note
