"""IDA* (Korf) with a transposition table: one optimal plan, in a fixed amount of memory.

Each iteration's bound is the least f that the one before cut off, so with an admissible heuristic
it never passes the optimum. The table prunes a state only where a path as cheap is searched too.
"""

from itertools import chain

from cpsolve._core.outcomes import Argument, Proof
from cpsolve._engines.search.algorithms.base import SearchAlgorithm
from cpsolve._engines.search.jit.language import Words
from cpsolve._engines.search.jit.runtime import buffer_of
from cpsolve._engines.search.kernels.evaluator import Evaluator
from cpsolve._engines.search.kernels.idastar import ENTRY_HEAD, IDAStar, search_idastar
from cpsolve._engines.search.kernels.open_list import NEVER
from cpsolve._engines.search.kernels.search import BATCH, PARENTS
from cpsolve._engines.search.space import Space


class IDAStarSearch(SearchAlgorithm):
    name = "IDA*"

    def __init__(
        self, space: Space, ceiling: int, heuristic: Evaluator, bound: int, table_bytes: int
    ) -> None:
        """`bound` is proven already, and is the first that it tries."""
        entry, starts = ENTRY_HEAD + space.packing.width, space.task.starts
        bits = max(table_bytes // (8 * entry), 2).bit_length() - 1
        self._ida = IDAStar(
            heuristic=heuristic,
            values=space.runtime.zeros(Words, BATCH),
            starts=len(starts),
            start_keys=buffer_of(Words, chain.from_iterable(map(space.packing.pack, starts))),
            iteration=1,
            next_bound=NEVER,
            bits=bits,
            table=space.runtime.zeros(Words, entry << bits),
        )
        super().__init__(space, PARENTS, ceiling)
        self.search.bound = bound

    def proof_of_absence(self) -> Proof:
        return Proof(Argument.DEAD_ENDS)

    def _slice(self) -> None:
        ida, search = self._ida, self.search
        if ida.size + search.batch.capacity > ida.room:
            room = 2 * (ida.size + search.batch.capacity)
            self.runtime.reserve(ida, room, "cost", "depth")
            self.runtime.reserve(ida, room * search.store.width, "keys")
            ida.room = room
        self.runtime.advance(search_idastar, search, ida)

    def _reserve(self, states: int) -> None:
        self.runtime.reserve(self.search, states, "cost")
