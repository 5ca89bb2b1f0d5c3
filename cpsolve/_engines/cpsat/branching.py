"""Chooses how the solver branches: by its own activity scores, or on the moves in order of time.

Branching forward makes it a depth-first search that learns clauses. That is many times faster
where few moves are legal or the heuristic is good, and much slower where short proofs exist. No
feature of a task tells which, so the two are tried against each other. The answer is the same.
"""

from collections.abc import Callable

from cpsolve._core.run import Run
from cpsolve._engines.cpsat.horizon import Horizon
from cpsolve._engines.cpsat.options import Options
from cpsolve._engines.cpsat.statistics import count_use
from cpsolve._sat.formula import Formula
from cpsolve._sat.solver import Outcome, Parameters, Solution, solve

_FORWARD: Parameters = {"search_branching": "FIXED_SEARCH", "use_sat_inprocessing": False}

_HANDICAP = 2  # times the forward trial's seconds, in which the default must reach its bound


class Branching:
    def __init__(self, options: Options, run: Run) -> None:
        self._run, self._trial_work = run, options.trial_work
        self._is_forward = None if options.forward_branching else False  # None is undecided

    def minimize(
        self,
        horizon: Horizon,
        parameters: Parameters,
        on_solution: Callable[[Solution], None],
        on_bound: Callable[[int], None],
        until: Callable[[], bool],
    ) -> Outcome:
        """Solve the horizon. While neither way has won, this is their trial."""
        run, analysis = self._run, horizon.analysis

        def attempt(formula: Formula, extra: Parameters, stop: Callable[[], bool]) -> Outcome:
            settings = {**parameters, **extra}
            return solve(formula, run, settings, on_solution, note, stop, run.budget.jobs)

        def note(bound: int) -> None:
            bounds.append((bound, clock.elapsed))
            on_bound(bound)

        def is_behind() -> bool:
            return not clock.seconds_left and all(bound < target for bound, _ in bounds)

        bounds: list[tuple[int, float]] = []  # each with the seconds that it took
        clock = run.budget.part()
        if self._is_forward is None and analysis.is_deep and analysis.unit_cost is not None:
            limit = {"max_deterministic_time": self._trial_work + horizon.formula.loading_work()}
            outcome = attempt(self._forward(horizon), {**_FORWARD, **limit}, lambda: False)
            if outcome.is_proven:
                return outcome
            self._is_forward = False
            if len(bounds) > 1:
                target, seconds = bounds[-1]
                bounds, clock = [], run.budget.part(_HANDICAP * seconds)
                # The side jobs wait, so that the trial is fair.
                outcome = attempt(
                    horizon.formula, {}, lambda: is_behind() or (not clock.seconds_left and until())
                )
                if outcome.is_proven or not is_behind():
                    return outcome
                self._is_forward = True
        if self._is_forward:
            return attempt(self._forward(horizon), _FORWARD, until)
        return attempt(horizon.formula, {}, until)

    def _forward(self, horizon: Horizon) -> Formula:
        """Deciding the cost first makes it iterative deepening, within one solve."""
        count_use(self._run, "forward_branching")
        formula = horizon.formula.copy(with_objective=True)
        formula.branch_on([horizon.total], takes_highest=False)
        formula.branch_on(horizon.decisions(), takes_highest=True)
        return formula
