"""Plan extraction: finds the moves along a path of parents, so that no state stores one."""

from cpsolve._engines.search.jit.language import Ints
from cpsolve._engines.search.kernels.search import Search
from cpsolve._engines.search.kernels.successor_generator import expand


def find_moves(search: Search, path: Ints, moves: Ints, begin: int, end: int) -> None:
    """The cheapest move from each state of the path to the next."""
    store, batch, cost = search.store, search.batch, search.generator.cost
    width = store.width
    for step in range(begin, end):
        batch.size = 0
        expand(search.generator, store, path[step], -1, batch, width)
        moves[step] = -1
        for item in range(batch.size):
            difference = 0
            for word in range(width):
                wanted = store.keys[path[step + 1] * width + word]
                difference |= batch.keys[item * width + word] ^ wanted
            if not difference and (moves[step] < 0 or cost[batch.move[item]] < cost[moves[step]]):
                moves[step] = batch.move[item]
