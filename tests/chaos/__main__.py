"""`make chaos`: every flow against every fault at every step. See docs/testing.md."""

import argparse
import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from tests.chaos.faults import FAULTS, OF_THE_WORKER
from tests.chaos.flows import FLOWS
from tests.chaos.rig import Rig
from tests.harness.sandbox import named_or_new_sandbox

HEAD = "| Flow | Steps | Runs | Writes spoiled | Went through | Went back | Failed |"


def waves(steps, faults, size):
    """A fault of the worker shares no wave. Its neighbouring steps go together, so that none is held for long."""
    shared = [(step, fault) for fault in faults if fault not in OF_THE_WORKER for step in steps]
    for cases in (shared, *([(step, fault) for step in steps] for fault in faults if fault in OF_THE_WORKER)):
        count = -(-len(cases) // size)
        yield from (cases[len(cases) * n // count : len(cases) * (n + 1) // count] for n in range(count))


def sweep(rig, name, options):
    steps = [step for step in rig.steps if not options.step or step in options.step]
    faults = [fault for fault in FAULTS if not options.fault or fault in options.fault]
    for cases in waves(steps, faults, options.clusters):
        started, runs = time.monotonic(), rig.wave(cases)
        for run in (run for run in runs if run.failure):
            print(f"FAILED {name}, {run.fault}, at {run.step}: {run.failure}")
        counts = ", ".join(f"{fault} ({count})" for fault, count in Counter(run.fault for run in runs).items())
        print(f"{name}, {counts}: {len(runs)} runs in {time.monotonic() - started:.0f} s", flush=True)
        yield from runs


def row(name, runs):
    ends = Counter("failed" if run.failure else "old" if run.went_back else "new" for run in runs)
    counts = (len({run.step for run in runs}), len(runs), sum(len(run.tap.spoiled) for run in runs))
    return " | ".join(map(str, ("", name, *counts, ends["new"], ends["old"], ends["failed"], ""))).strip()


def main():
    parser = argparse.ArgumentParser(prog="make chaos ARGS=", description=__doc__)
    parser.add_argument("--flow", action="append", choices=FLOWS)
    parser.add_argument("--fault", action="append", choices=FAULTS)
    parser.add_argument("--step", action="append")
    parser.add_argument("--seed", type=int, default=1, help="chooses the write, within each step, that is struck")
    parser.add_argument("--clusters", type=int, default=11, help="how many run at once")
    options = parser.parse_args()
    folder, results, started = Path(tempfile.mkdtemp(prefix="sauropod-chaos-")), {}, time.monotonic()
    with named_or_new_sandbox(folder / "sandbox") as sandbox:
        for name in options.flow or FLOWS:
            with Rig(sandbox, FLOWS[name], options.clusters, folder, random.Random(options.seed)) as rig:
                results[name] = list(sweep(rig, name, options))
            print(HEAD, *(row(*entry) for entry in results.items()), sep="\n", flush=True)
    print(f"Seed {options.seed}, {(time.monotonic() - started) / 60:.0f} minutes. The workers' logs are in {folder}.")
    return any(run.failure for runs in results.values() for run in runs)


if __name__ == "__main__":
    sys.exit(main())
