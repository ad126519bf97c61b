"""How long the command line takes."""

import itertools
import sys
import time
from collections import defaultdict
from statistics import median

from tests.bench.bench import OURS, RELEASED, figure, row, update
from tests.harness import specs
from tests.harness.worker import settings_for


def commands(bench):
    """This release and the last take turns, each on a cluster that it has updated. The first turn is not counted."""
    with bench.running(specs.small()) as (ours, _), bench.running(specs.small(), RELEASED) as (released, _):
        clusters = {OURS: ours, RELEASED: released}
        for cluster in clusters.values():
            update(cluster, coreImage=specs.NEW)
        time.sleep(3)
        for command in ("--help", "status yt -n {}"):
            seconds = defaultdict(list)
            for _, (operator, cluster) in itertools.product(range(1 + bench.runs), clusters.items()):
                words = command.format(cluster.namespace).split()
                env = settings_for(cluster.namespace) | bench.environment(operator)
                started = time.monotonic()
                cluster.sandbox.run(sys.executable, "-m", "sauropod", *words, env=env)
                seconds[operator].append(time.monotonic() - started)
            ratio = median(seconds[OURS][1:]) / median(seconds[RELEASED][1:])
            row(command.split()[0], *(f"{key} {figure(each[1:], 2)}" for key, each in seconds.items()), f"{ratio:.2f}")
