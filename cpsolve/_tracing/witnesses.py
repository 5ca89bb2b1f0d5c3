"""Finds witnesses: admitted states that meet a guard, or that fail just one of its conditions.

This is modified condition/decision coverage, aimed at a Task. A backtracking search repairs a
known state one variable at a time, guided by branch distance: how far a comparison is from
holding. Where that search can neither find a witness nor rule one out, CP-SAT is asked.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from random import Random

from cpsolve._core.budget import Budget, LimitReached
from cpsolve._core.rules import State
from cpsolve._sat.witness import find_state
from cpsolve._task import build
from cpsolve._task.evaluate import Values, evaluate
from cpsolve._task.expr import Expr, Op, postorder
from cpsolve._task.task import Case, Task
from cpsolve._task.tidy import tidy

_MAX_WORK = 100_000  # nodes evaluated in one search: a few calls of CP-SAT, but no import of it
_LITTLE_WORK = 3_000
_MAX_REPAIRS = 300  # on top of one another
_SOLVER_SECONDS = 2  # a guard can hide a hard problem, such as factoring
_LEAST_WITNESSES = 2  # of a move, so that a lone case meets varied values of what it does not test
_SCRAMBLED = 6


def witness_states(task: Task, budget: Budget) -> Iterator[State]:
    """The witnesses of every move, of the goal and of what is forbidden, each once."""
    finder = WitnessFinder(task)
    guards = [guard for move in range(len(task.moves)) for guard in guards_of_move(task, move)]
    for condition in (task.goal, *(rule.condition for rule in task.forbidden)):
        guards += guards_of_condition(condition)
    seen: set[State] = set()
    for guard in guards:
        for state in finder.witnesses(guard, budget):
            if state not in seen:
                seen.add(state)
                yield state


def guards_of_move(task: Task, move: int) -> list[Sequence[Expr]]:
    return guards_of_cases(task.moves[move].cases)


def guards_of_cases(cases: Iterable[Case]) -> list[Sequence[Expr]]:
    return _repeated([case.guard for case in cases] or [()])


def guards_of_condition(condition: Expr) -> list[Sequence[Expr]]:
    """One for each way that the condition can hold, and one for its failing."""
    ways = (*condition.args, build.negate(condition)) if condition.op is Op.OR else (condition,)
    return _repeated([build.conjuncts(way) for way in ways])


def covering(states: Sequence[State], cases: Sequence[Case]) -> list[State]:
    """Few of the states that still meet the same guards, and fail the same conditions alone."""
    if len(states) * len(cases) > _MAX_WORK:
        return list(states)
    roles: dict[State, set[tuple[int, ...]]] = {state: set() for state in states}
    for state, played in roles.items():
        known: dict[Expr, int] = {}
        for number, (guard, _) in enumerate(cases):
            failed = [i for i, part in enumerate(guard) if not evaluate(part, state, known)]
            if len(failed) <= 1:
                played.add((number, *failed))
    chosen, left = [], set().union(*roles.values())
    while left:  # greedy set cover
        chosen.append(max(roles, key=lambda state: len(roles[state] & left)))
        left -= roles.pop(chosen[-1])
    return chosen


def _repeated(guards: list[Sequence[Expr]]) -> list[Sequence[Expr]]:
    return [guard for guard in guards for _ in range(max(1, _LEAST_WITNESSES // len(guards)))]


class _InconclusiveError(Exception):
    pass


class WitnessFinder:
    def __init__(self, task: Task) -> None:
        self.task = task
        self.random = Random(0)
        self.cells = {index: cells for cells in task.permutations for index in cells}
        self.admitted = dict.fromkeys(build.conjuncts(task.admitted()))
        self.rules = _by_variable(self.admitted)
        self.size = cache(lambda condition: len(postorder([condition])))
        self._last: Sequence[Expr] | None = None  # the guard whose witnesses were found last
        self._bases = list(task.starts[:_SCRAMBLED])
        self._bases += filter(None, (self._scrambled() for _ in range(_SCRAMBLED)))

    def witnesses(self, guard: Sequence[Expr], budget: Budget) -> Iterator[State]:
        """A state that meets the guard, and for each of its conditions one that fails it alone.

        Asked again at once, it gives just another that meets it.
        """
        budget.check()
        search = _Search(self, guard)
        met = self._found(search, self.random.choice(self._bases), guard, None, budget)
        if met is not None:
            yield met
        for part in () if guard is self._last else guard:
            budget.check()
            base, suspects = (self._bases[0], guard) if met is None else (met, (part,))
            if (missed := self._found(search, base, suspects, part, budget)) is not None:
                yield missed
        self._last = guard

    def find(self, condition: Expr, budget: Budget) -> State | None:
        """A state in which the condition holds. None is a proof that there is none."""
        if condition is build.FALSE:
            return None
        parts = build.conjuncts(condition)
        try:
            return _Search(self, parts).repaired(self._bases[0], parts)
        except _InconclusiveError:
            return find_state(self.task, condition, budget)

    def _found(
        self,
        search: "_Search",
        base: State,
        suspects: Sequence[Expr],
        failed: Expr | None,
        budget: Budget,
    ) -> State | None:
        try:
            return search.repaired(base, suspects, failed)
        except _InconclusiveError:
            wanted = build.all_of(build.negate(c) if c is failed else c for c in search.conditions)
        try:
            return find_state(self.task, wanted, budget.part(_SOLVER_SECONDS))
        except LimitReached:
            budget.check()
            return None

    def _scrambled(self) -> State | None:
        search = _Search(self, ())
        search.state = list(self.task.starts[0])
        for index, variable in enumerate(self.task.variables):
            search.assign(index, self.random.randint(variable.low, variable.high))
        try:
            return search.repaired(tuple(search.state), list(self.admitted))
        except _InconclusiveError:
            return None


class _Search:
    """Takes a broken condition, and tries every value of one of its variables that is not fixed."""

    def __init__(self, finder: WitnessFinder, conditions: Sequence[Expr]) -> None:
        self.conditions = conditions
        self.state: list[int] = []
        self._finder = finder
        self._fixed: set[int] = set()
        self._readers = _by_variable(conditions)
        self._pinned = {c.args[0].data: c for c in conditions if c.op is Op.IN and len(c.data) == 1}

    def repaired(
        self, base: State, suspects: Sequence[Expr], failed: Expr | None = None
    ) -> State | None:
        """`base` keeps all the conditions but the suspects. `failed` is to be false instead."""
        if failed is not None and failed in self._finder.admitted:
            return None
        self.state = list(base)
        self._failed = failed
        self._fixed.clear()
        self._work = 0
        self._is_contradictory: bool | None = None
        self._is_exhaustive = True
        waiting = list(suspects)
        for part in suspects:
            if part.op is Op.IN and len(values := self._wanted(part).data) == 1:
                index = part.args[0].data
                if self.state[index] not in values:
                    if (touched := self.assign(index, min(values))) is None:
                        return None
                    waiting += touched
                self._fixed.add(index)
        # Those that the base keeps are fixed as well, which spares trying their other values.
        self._fixed.update(index for index, part in self._pinned.items() if part is not failed)
        if self._repair(waiting, 0):
            return tuple(self.state)
        if not self._is_exhaustive and not self._is_contradictory:
            raise _InconclusiveError
        return None

    def assign(self, index: int, value: int) -> list[Expr] | None:
        """The conditions that this may break. None if it would change a fixed variable."""
        state, changed = self.state, [index]
        if index in self._finder.cells:
            changed += [cell for cell in self._finder.cells[index] if state[cell] == value]
        if not self._fixed.isdisjoint(changed):
            return None
        state[changed[-1]] = state[index]
        state[index] = value
        touched: list[Expr] = []
        for variable in changed:
            touched += self._readers.get(variable, ())
            touched += self._finder.rules.get(variable, ())
        return touched

    def _wanted(self, condition: Expr) -> Expr:
        return build.negate(condition) if condition is self._failed else condition

    def _is_consistent(self) -> bool:
        """As far as bounds can tell. They refute a sum that the search would spend long on."""
        return tidy(Case(tuple(map(self._wanted, self.conditions)), {}), (), {}) is not None

    def _repair(self, suspects: list[Expr], depth: int) -> bool:
        state, failed, known = self.state, self._failed, dict[Expr, int]()
        broken = [c for c in dict.fromkeys(suspects) if evaluate(c, state, known) == (c is failed)]
        if not broken:
            return True
        self._work += sum(map(self._finder.size, suspects))
        if self._work > _LITTLE_WORK and self._is_contradictory is None:
            self._is_contradictory = not self._is_consistent()
        if self._is_contradictory:
            return False
        if self._work > _MAX_WORK or depth > _MAX_REPAIRS:
            raise _InconclusiveError
        worst = min(broken, key=lambda c: len(c.variables - self._fixed))
        index, values = self._branching(self._wanted(worst))
        for value in values:
            before = state[:]
            if (touched := self.assign(index, value)) is not None:
                self._fixed.add(index)
                if self._repair(broken + touched, depth + 1):
                    return True
                self._fixed.remove(index)
                state[:] = before
        return False

    def _branching(self, condition: Expr) -> tuple[int, list[int]]:
        """A variable that brings the condition nearer if any does, and its values, best first."""
        state = self.state
        free = sorted(condition.variables - self._fixed)
        gap = _distance(condition, state, {})
        best: tuple[int, list[int]] = 0, []
        for index in free:
            old, scored = state[index], []
            for value in self._candidates(index, old, gap):
                state[index] = value
                scored.append((_distance(condition, state, {}), value))
            state[index] = old
            self._work += len(scored) * self._finder.size(condition)
            scored.sort(key=lambda pair: pair[0])
            values = [value for left, value in scored if len(free) > 1 or not left]
            if not scored or scored[0][0] < gap:
                return index, values
            best = best if best[1] else (index, values)
        return best

    def _candidates(self, index: int, old: int, gap: int) -> Sequence[int]:
        _, low, high, _ = self._finder.task.variables[index]
        for condition in self._readers.get(index, ()):
            if condition.op is Op.IN:
                values = list(self._wanted(condition).data)
                break
        else:
            if high - low >= build.SMALL:
                self._is_exhaustive = False
                near = (old, old - gap, old + gap, old - 1, old + 1, low, high)
                return list(dict.fromkeys(min(max(value, low), high) for value in near))
            values = list(range(low, high + 1))
        first = int(self._finder.random.random() * len(values))  # ties fall differently each time
        return values[first:] + values[:first]


def _by_variable(conditions: Iterable[Expr]) -> dict[int, list[Expr]]:
    readers = defaultdict(list)
    for condition in conditions:
        for index in condition.variables:
            readers[index].append(condition)
    return readers


def _distance(condition: Expr, state: Values, known: dict[Expr, int], depth: int = 3) -> int:
    """0 where the condition holds, and otherwise it grows with the work left."""
    op, args = condition.op, condition.args
    if op is Op.LE or op is Op.EQ:
        gap = evaluate(args[0], state, known)
        return abs(gap) if op is Op.EQ else max(gap, 0)
    if evaluate(condition, state, known):
        return 0
    if op is Op.NOT and args[0].op in (Op.AND, Op.OR):
        op, args = Op.OR if args[0].op is Op.AND else Op.AND, tuple(map(build.negate, args[0].args))
    if op not in (Op.AND, Op.OR) or not depth:
        return 1
    parts = [_distance(arg, state, known, depth - 1) for arg in args]
    return sum(parts) if op is Op.AND else min(parts)
