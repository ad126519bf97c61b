"""Runs the scripts of a cluster's init Jobs under bash, as their pods start, against the simulator."""

import base64
import contextlib
import os
import re
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.harness.sandbox import guard
from tests.harness.waiting import wait_until

YT_COMMAND = Path(__file__).with_name("yt_command.py")
PROGRAMS = ("init_operations_archive", "init_query_tracker_state", "init_queue_agent_state", "chyt-controller")
"""They come with YTsaurus's images. Each is replaced by one that records its arguments."""
_REASON = "ytsaurus.tech/init-job-reason"


class Scripts:
    def __init__(self, cluster, folder):
        self._cluster, self._folder, self._bin = cluster, folder, folder / "bin"
        self._results, self._lock = {}, threading.Lock()
        self.failures = []

    @property
    def programs_run(self):
        return (self._folder / "programs").read_text().splitlines()

    @contextlib.contextmanager
    def running(self):
        cluster, socket, stop = self._cluster, self._folder / "yt", threading.Event()
        self._bin.mkdir()
        (self._folder / "programs").touch()
        self._install("yt", f'exec {sys.executable} -IS {YT_COMMAND} call {socket} "$@"')
        for name in PROGRAMS:
            record = f'echo "{name} $*" | sed -E "s|/[^ ]*/|/|g" >>{self._folder}/programs'
            self._install(name, f"if [[ $1 == --help ]]; then echo --latest; else {record}; fi")
        native = {"YT_PROXY": cluster.sandbox.url, "YT_TOKEN": f"native/{cluster.namespace}/{cluster.name}"}
        cluster.configure(job_results={})
        with ThreadPoolExecutor(16) as threads, guard() as processes:
            command = [sys.executable, str(YT_COMMAND), "serve", str(socket)]
            processes.spawn(command, self._folder / "yt.log", native | {"HOME": str(self._folder)})
            wait_until(socket.exists, "the yt command to load")
            following = threads.submit(self._follow, threads, processes, stop)
            try:
                yield self
            finally:
                stop.set()
                following.result()

    def _install(self, name, line):
        (self._bin / name).write_text(f"#!/bin/bash\n{line}\n")
        (self._bin / name).chmod(0o755)

    def _follow(self, threads, processes, stop):
        runs = {}
        watch = self._cluster.api.record("pods")
        while not stop.wait(0.1):
            for pod in watch.objects:
                uid, is_job = pod["metadata"]["uid"], _REASON in pod["metadata"].get("annotations", {})
                if is_job and pod["status"]["phase"] == "Running" and uid not in runs:
                    runs[uid] = threads.submit(self._run, pod, processes)
        watch.stop()
        for run in filter(lambda run: run.done(), runs.values()):
            run.result()

    def _run(self, pod, processes):
        api, (container,) = self._cluster.api, pod["spec"]["containers"]
        home = self._folder / pod["metadata"]["name"]
        (home / "config").mkdir(parents=True)
        mounts = [each["mountPath"] for each in container["volumeMounts"]]
        places = {"/usr/bin": self._bin, "/dev/termination-log": home / "termination-log"}
        places |= {mount: home / mount.strip("/") for mount in mounts if mount == "/config" or "log" in mount}

        def moved(text):
            """The container's paths, as they are on this machine."""
            pattern = "|".join(sorted(map(re.escape, places), key=len, reverse=True))
            return re.sub(rf"(?<![\w/])({pattern})(?![\w-])", lambda found: str(places[found[1]]), text)

        for mount in places.keys() & mounts:
            places[mount].mkdir(parents=True, exist_ok=True)
        script = next(each["name"] for each in container["volumeMounts"] if each["mountPath"] == "/config")
        (volume,) = (each for each in pod["spec"]["volumes"] if each["name"] == script)
        for name, text in api.get("configmaps", volume["configMap"]["name"])["data"].items():
            (home / "config" / name).write_text(moved(text))
            (home / "config" / name).chmod(0o755)
        environment = {"PATH": f"{self._bin}{os.pathsep}{os.defpath}", "HOME": str(home)}
        for variable in container.get("env", ()):
            if source := variable.get("valueFrom", {}).get("secretKeyRef"):
                data = (api.get("secrets", source["name"]) or {}).get("data", {})
                environment[variable["name"]] = base64.b64decode(data.get(source["key"], "")).decode()
        command = [moved(word) for word in (*container["command"], *container.get("args", ()))]
        status = processes.spawn(command, home / "log", environment).wait()
        failure = f"{pod['metadata']['name']}: {(home / 'log').read_text()[-1500:]}" if status else ""
        with self._lock:
            self.failures += filter(None, [failure])
            self._results[pod["metadata"]["uid"]] = failure
            self._cluster.configure(job_results=self._results)
