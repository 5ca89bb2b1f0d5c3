"""Switches for each technique, so that tests can force one and benchmarks can leave one out."""

from dataclasses import dataclass, fields


@dataclass(frozen=True)
class Options:
    one_hot: bool = True  # a Boolean per value of a small variable
    reachability: bool = True  # values and cases pruned by their distance from start and goal
    heuristic: bool = True  # an estimate of the cost left must fit at every step
    parity: bool = True
    grounding: bool = True  # arithmetic on small variables spelt out, value by value
    mutexes: bool = True
    landmarks: bool = True  # those not yet reached must fit in the cost left
    ordering: bool = True  # independent neighbours in one order only
    operator_counting: bool = True  # bounds from how often each operator must be used
    parallel: bool = True  # plans found early with several independent moves a step
    commuting: bool = True  # no steps at all where every move commutes
    closed_set: bool = True  # unsolvability from a set of states that no move leaves
    graph_model: bool = True  # no steps either where the task is an explicit graph
    tuned_solver: bool = True  # in place of CP-SAT's default parameters
    batch: int = 20_000  # plans from one solve, since the solver remembers each that it gave
    growth: float = 1.5  # of the horizon
    patience: float = 0.1  # seconds of plain solving before the dearer analyses start


TECHNIQUES = tuple(field.name for field in fields(Options) if field.type is bool)
EAGER = Options(patience=0)
