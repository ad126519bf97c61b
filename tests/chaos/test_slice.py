"""A seeded slice of the fault matrix, and the proof that it can fail."""

import os
import random
from pathlib import Path

import pytest

from tests.chaos import faults
from tests.chaos.flows import FLOWS
from tests.chaos.rig import Rig

pytestmark = pytest.mark.exclusive
SEED = int(os.environ.get("CHAOS_SEED", 1))
CLUSTERS = 4
SABOTEUR = Path(__file__).with_name("sabotage")
AT_STAKE = ["enable_safe_mode", "remove_cells", "remove_pods"]
"""Where a lost worker has most to forget."""
ARMED = ["enable_safe_mode", "save_cells", "remove_pods"]
"""Their second write journals what they are about to do, so a worker that freezes there thaws about to do it."""


def failures(sandbox, folder, **env):
    """Faults at seeded steps of the full flow. Ends with the first wave that fails."""
    rng = random.Random(SEED)
    with Rig(sandbox, FLOWS["Full"], CLUSTERS, folder, rng, **env) as rig:
        steps = list(rig.steps)
        local = [(rng.choice(steps), fault) for fault in (*faults.OF_EACH_WRITE, *faults.OF_A_CLUSTER)]
        waves = [
            ([(step, "worker killed") for step in AT_STAKE], None),
            ([(step, "worker frozen") for step in ARMED], 2),
        ]
        waves += [(local[start : start + CLUSTERS], None) for start in range(0, len(local), CLUSTERS)]
        for wave in waves:
            if failed := [f"{run.fault} at {run.step}: {run.failure}" for run in rig.wave(*wave) if run.failure]:
                return failed
    return []


def test_a_slice_of_the_matrix(sandbox, tmp_path):
    assert failures(sandbox, tmp_path) == []


@pytest.mark.sabotage
@pytest.mark.parametrize(
    ("part", "symptom"),
    [("journal", "worker killed"), ("fencing", "worker frozen"), ("snapshot_check", "without a read-only snapshot")],
)
def test_the_slice_goes_red_without(part, symptom, sandbox, tmp_path):
    try:
        failed = failures(sandbox, tmp_path, SABOTAGE=part, PYTHONPATH=SABOTEUR)
    except AssertionError as error:  # even the run without a fault
        failed = [str(error)]
    print(*failed, sep="\n")
    assert symptom in " ".join(failed)


@pytest.mark.sabotage
def test_the_fence_alone_stops_a_thawed_worker(sandbox, tmp_path):
    assert failures(sandbox, tmp_path, SABOTAGE="timeouts", PYTHONPATH=SABOTEUR) == []
