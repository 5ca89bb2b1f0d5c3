"""A* (Hart, Nilsson and Raphael), which without a heuristic is uniform-cost search.

It reopens states, so it is optimal with any admissible heuristic. A deferred heuristic is
evaluated only when a state is about to be expanded, as in lazy A* (Tolpin and others).
"""

from cpsolve._core.outcomes import Argument, Proof
from cpsolve._engines.search.algorithms.base import SearchAlgorithm, make_open_list_room
from cpsolve._engines.search.jit.language import Ints, Words
from cpsolve._engines.search.kernels.astar import AStar, search_astar
from cpsolve._engines.search.kernels.evaluator import Evaluator
from cpsolve._engines.search.kernels.search import BATCH, PARENTS
from cpsolve._engines.search.space import Space


class AStarSearch(SearchAlgorithm):
    def __init__(
        self,
        space: Space,
        keeps: int,
        ceiling: int,
        heuristic: Evaluator | None = None,
        deferred: Evaluator | None = None,
    ) -> None:
        self._is_informed = bool(heuristic or deferred)
        self.name = "A*" if self._is_informed else "uniform-cost search"
        self._astar = AStar(
            floor=space.floor if keeps == PARENTS else 0,
            least_h=space.least_cost,
            chosen=space.runtime.zeros(Ints, BATCH),
            chosen_room=1,
            values=space.runtime.zeros(Words, BATCH),
            heuristic=heuristic or Evaluator(),
            deferred=deferred or Evaluator(),
        )
        super().__init__(space, keeps, ceiling)

    def proof_of_absence(self) -> Proof:
        return Proof(Argument.DEAD_ENDS) if self._is_informed else super().proof_of_absence()

    def _slice(self) -> None:
        search, astar = self.search, self._astar
        more = search.batch.capacity + BATCH + search.store.count - astar.admitted
        make_open_list_room(self.runtime, astar.open_list, more)
        self.runtime.advance(search_astar, search, astar)

    def _reserve(self, states: int) -> None:
        self.runtime.reserve(self.search, states, "cost")
        self.runtime.reserve(self._astar, states, "h")
