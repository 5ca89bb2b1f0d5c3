"""What `play` asks of the engines: whether a state can still be solved, and the best next move."""

from cpsolve._core.question import Question
from cpsolve._core.rules import State
from cpsolve._core.run import Run
from cpsolve._solve.driver import Driver
from cpsolve._solve.result import Result
from cpsolve._task.problem import Problem

_SECONDS_FOR_WARNING = 3  # a player waits this long after a move at most


class Adviser:
    """The states that it is asked about must be reachable from the problem's starts."""

    def __init__(self, problem: Problem, run: Run, seconds: float | None) -> None:
        self._problem = problem
        self._run = run
        self._seconds = seconds
        self._solvable: dict[State, bool] = {}

    def is_solvable(self, state: State, before: State | None = None) -> bool | None:
        """None if that is not found out soon. `before` is a state that leads to this one."""
        known = self._solvable
        if before is not None and known.get(before) is False:
            known[state] = False
        elif any(known.get(after) for _, after in self._problem.rules.successors(state)):
            known[state] = True  # so a move that can be taken back needs no search
        elif state not in known:
            self._solve(state, Question(first=True), self._seconds or _SECONDS_FOR_WARNING)
        return known.get(state)

    def best_plan(self, state: State) -> Result:
        return self._solve(state, Question(), self._seconds)

    def _solve(self, state: State, question: Question, seconds: float | None) -> Result:
        whole = self._run.budget
        run = Run(whole.side_question() if seconds is None else whole.part(seconds))
        driver = Driver(self._problem.starting_from([state]), question, "auto", run)
        result = driver.result(list(driver.plans()))
        whole.check()
        if result.status == "unsolvable":
            self._solvable[state] = False
        for plan in result.plans:
            self._solvable |= dict.fromkeys(plan._path, True)
        return result
