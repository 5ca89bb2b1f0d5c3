"""Saves the proof that a problem is unsolvable."""

from collections.abc import Iterable, Iterator

from cpsolve._core.rules import State
from cpsolve._core.run import Run
from cpsolve._formats import certificates
from cpsolve._solving.closure import closed_set
from cpsolve._solving.inquiry import Inquiry
from cpsolve._solving.refuting import Refuter
from cpsolve._task.problem import Problem

_SECONDS_FOR_QUANTITIES = 5.0  # a sum makes a far better certificate than a list of states
_FEW_STATES = 2000  # up to here the plain rules are quicker than starting the compiled search


def save_certificate(inquiry: Inquiry, path: certificates.Path) -> None:
    """For an inquiry whose status is "unsolvable". A limit raises, and leaves the file alone."""
    problem, run = inquiry.problem, inquiry.run
    assert problem is not None
    run.phase = "writing the certificate"
    refuter = inquiry.refuter or Refuter(problem.task, run)
    refuter.work(_SECONDS_FOR_QUANTITIES)
    if refuter.quantities is not None:
        certificates.write_invariant(path, problem.task, refuter.quantities)
    else:
        certificates.write_closed_set(path, problem.task.variables, _reachable(problem, run))


def _reachable(problem: Problem, run: Run) -> Iterator[State]:
    def is_few(number: int) -> bool:
        run.check()
        return number <= _FEW_STATES

    states: Iterable[State] | None = closed_set(problem.rules, is_few)
    if states is None:
        from cpsolve._engines.search.exploration import explore

        states = explore(problem.task, run).states()
    for state in states:
        run.check()
        yield state
