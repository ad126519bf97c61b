"""`make bench`: Sauropod, and the upstream operator if UPSTREAM names its binary. See docs/benchmarks.md."""

import argparse
import os
import sys
import tempfile
import traceback
from pathlib import Path

from sauropod.model.documents import read_documents
from tests.bench import commands, downtime, scale
from tests.bench.bench import OURS, UPSTREAM, Bench
from tests.harness import upstream

ROOT = Path(__file__).parents[2]
SHARED = ROOT.parent / "shared/conformance"
PARTS = (
    downtime.instant,
    downtime.slow,
    downtime.pulling,
    downtime.rolling,
    downtime.reaction,
    commands.commands,
    scale.large,
    scale.racks,
    scale.large_roll,
    scale.many,
    scale.idle,
)


def main():
    parts, sample = {part.__name__: part for part in PARTS}, SHARED / "cases/local/input.yaml"
    parser = argparse.ArgumentParser(prog="make bench ARGS=", description=__doc__)
    parser.add_argument("--part", action="append", choices=parts)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--spec", type=Path, default=sample if sample.exists() else ROOT / "examples/cluster.yaml")
    parser.add_argument("--crds", type=Path, default=SHARED / "crds", help="the folder of upstream's CRDs")
    parser.add_argument("--picture", type=Path, help="where to draw the median runs of the slow profile")
    options = parser.parse_args()
    compares = bool(os.environ.get("UPSTREAM")) and upstream.binary()
    spec = next(
        each.value["spec"] for each in read_documents(options.spec.read_bytes()) if each.value["kind"] == "Ytsaurus"
    )

    print(f"The YTsaurus servers and the kubelet are simulated. Spec: {options.spec}. Runs: {options.runs}.")
    operators, sandbox_options = ((OURS, UPSTREAM), ("--crds", options.crds)) if compares else ((OURS,), ())
    failed = []
    with tempfile.TemporaryDirectory(prefix="sauropod-bench-") as folder:
        bench = Bench(Path(folder), sandbox_options, spec, operators, options.runs, options.picture)
        for name in options.part or parts:
            print(f"\n{name}: {parts[name].__doc__}", flush=True)
            try:
                parts[name](bench)
            except Exception:  # a run is long, so one part's failure must not cost the others' figures
                traceback.print_exc()
                failed.append(name)
    return f"These parts failed: {', '.join(failed)}." if failed else None


if __name__ == "__main__":
    sys.exit(main())
