"""The options of CP-SAT, each with tasks that it is meant for."""

from typing import Any

from benchmarks.ablation.trials import Subject, Trial, hanoi
from cpsolve._engines.cpsat.engine import CpSatEngine
from cpsolve._engines.cpsat.options import Options


def _trials(option: str, off: dict[str, Any], *subjects: Subject) -> list[Trial]:
    class Without(CpSatEngine):
        options = Options(**off)

    return [Trial(option, subject, CpSatEngine, Without) for subject in subjects]


_TILES = Subject("8-puzzle", "sliding-tiles", {"board": "8 6 7/0 5 4/2 3 1"})
_TOADS = Subject("Toads and frogs, 5", "toads-and-frogs", {"size": 5})
_LIGHTS = Subject("Lights Out, 9x9", "lights-out", {"size": 9})
_COUPLES = Subject("4 couples, unsolvable", "jealous-husbands", {"couples": 4})
_JUGS = Subject("Jugs 19, 21, 40", "water-jug", {"capacities": (19, 21, 40)})
_KNIGHTS = Subject("Knight swap, 4x3", "knight-swap", {"start": "WWW/.../.../BBB"})
_STORAGE = Subject("storage/p07")
_FREECELL = Subject("freecell/p02")
_TRUCK = Subject("nomystery-opt11-strips/p04")
_VISITS = Subject("visitall-opt11-strips/problem06-half")

TRIALS = [
    *_trials("A Boolean per value", {"one_hot": False}, hanoi(6)),
    *_trials("Solver parameters", {"tuned_solver": False}, hanoi(6), _STORAGE),
    *_trials("Growing by half", {"growth": 1.0}, hanoi(6)),
    *_trials("Reachability", {"reachability": False}, _TOADS, _STORAGE),
    *_trials("Heuristic", {"heuristic": False}, _TILES, Subject("miconic-simpleadl/s12-0")),
    *_trials("Parity", {"parity": False}, _TILES, _KNIGHTS),
    *_trials("Grounding", {"grounding": False}, _JUGS),
    *_trials("Mutexes", {"mutexes": False}, Subject("blocks/probBLOCKS-9-0")),
    *_trials("Landmarks", {"landmarks": False}, _FREECELL, _VISITS),
    *_trials("Operator counting", {"operator_counting": False}, Subject("gripper/prob05")),
    *_trials("Parallel steps", {"parallel": False}, _FREECELL, Subject("driverlog/p09")),
    *_trials("Ordering", {"ordering": False}, Subject("pegsol-08-strips/p03"), _TRUCK),
    *_trials("Commuting moves", {"commuting": False}, _LIGHTS),
    *_trials("Closed set", {"closed_set": False}, _COUPLES),
]
