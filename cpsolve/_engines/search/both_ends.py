"""Breadth-first search from both ends, for one plan."""

from cpsolve._core.question import Route
from cpsolve._engines.search.frontier import GREATEST_COST, BreadthFirst
from cpsolve._engines.search.kernels.meeting import Finding, find_shared, find_twin
from cpsolve._engines.search.kernels.progress import PARENTS
from cpsolve._engines.search.kernels.queue import NEVER
from cpsolve._engines.search.space import Space


class BothEnds(BreadthFirst):
    """This is the forward search, which `start_backward` gives a partner.

    The side at rest has always finished a layer, so the first meeting gives an optimal plan.
    """

    def __init__(self, space: Space, ceiling: int) -> None:
        super().__init__(space, PARENTS, ceiling, space.step)
        self._ceiling = ceiling
        self._backward: BreadthFirst | None = None
        self._is_going_back = False
        self._route: Route | None = None

    def start_backward(self) -> None:
        """Does nothing if the task cannot be reversed."""
        from cpsolve._engines.search.reversing import reversed_task

        space = self.space
        task = reversed_task(space.task, self.runtime.run)
        if task is not None:
            backward = Space(task, self.runtime, space.settings)
            self._backward = BreadthFirst(backward, PARENTS, GREATEST_COST, space.step)

    @property
    def bound(self) -> int:
        if self._backward is None:
            return self.search.bound
        beyond = max(self._backward.bound - self.space.step, 0)
        return NEVER if self._backward.is_exhausted else min(self.search.bound + beyond, NEVER)

    @property
    def expanded(self) -> int:
        return self.search.expanded + (self._backward.expanded if self._backward else 0)

    @property
    def is_done(self) -> bool:
        return self.search.best_cost < NEVER or self.bound > self._ceiling

    def advance(self) -> None:
        backward = self._backward
        if backward is None:
            super().advance()
            return
        side, other = (backward, self) if self._is_going_back else (self, backward)
        known = side.search.store.count
        side.space.tune_if_slow()
        BreadthFirst.advance(side)
        if self.search.best_cost == NEVER:
            self._look_for_meeting(side, other, known)
        if side.search.bound <= side.search.ceiling:
            side.search.ceiling = side.search.bound  # so that it stops at the end of this layer
        else:
            side = min(self, backward, key=lambda s: s.search.store.count - s.layers.waiting)
            side.search.ceiling, self._is_going_back = GREATEST_COST, side is backward

    def best_route(self) -> Route:
        return self._route or super().best_route()

    def proof_of_absence(self) -> str:
        if self.search.bound == NEVER:
            return super().proof_of_absence()
        return "searching back from the goal never reaches the start"

    def _look_for_meeting(self, side: BreadthFirst, other: BreadthFirst, first: int) -> None:
        assert self._backward is not None
        stores = side.search.store, other.search.store
        shared, twin = Finding(number=-1), Finding(number=-1)
        self.runtime.over(stores[0].count - first, find_shared, *stores, shared, first)
        if shared.number < 0:
            return
        self.runtime.over(stores[1].count, find_twin, *stores, twin, shared.number)
        halves = {side: side.route_to(shared.number), other: other.route_to(twin.number)}
        start, moves = halves[self]
        self._route = Route(start, moves + halves[self._backward].moves[::-1])
        self.search.best_cost = len(self._route.moves) * self.space.step
