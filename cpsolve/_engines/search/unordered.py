"""One plan for each multiset of moves, without going through the other orderings."""

from collections.abc import Iterator

from cpsolve._core.question import Route
from cpsolve._engines.search.kernels.queue import NEVER
from cpsolve._engines.search.plan_graph import PlanGraph

_SET_ENTRY_BYTES = 120
_STEPS_BETWEEN_CHECKS = 2048


def unordered_plans(plans: PlanGraph, cost: int) -> Iterator[Route]:
    """Like `plans_costing`, for a graph without loops.

    There, what can follow a path depends only on its last state. So a path is dropped when another
    has reached the same state by the same moves.
    """
    graph, run = plans.graph, plans.runtime.run
    first, target, move_of, distance = graph.first, graph.target, graph.move, graph.distance
    # A multiset is a number with a digit for each move, so adding the node makes a key of the two.
    digit_bits = graph.count.bit_length()
    digits: dict[int, int] = {}
    plans.next_cost = NEVER
    for start, state in plans.starts.items():
        if graph.is_goal[start] and cost == 0:
            yield Route(state, ())
        seen: set[int] = set()
        moves: list[int] = []
        stack = [(iter(range(first[start], first[start + 1])), 0, cost)]
        while stack:
            edges, multiset, left = stack[-1]
            for edge in edges:
                node, move = target[edge], move_of[edge]
                rest = left - graph.cost[move]
                if distance[node] > rest:
                    plans.next_cost = min(plans.next_cost, cost - rest + distance[node])
                    continue
                if move not in digits:
                    digits[move] = 1 << digit_bits * (len(digits) + 1)
                longer = multiset + digits[move]
                key = longer if graph.is_goal[node] else longer + node + 1
                if key in seen:
                    continue
                seen.add(key)
                if len(seen) % _STEPS_BETWEEN_CHECKS == 0:
                    run.check()
                    entry_bytes = _SET_ENTRY_BYTES + digit_bits * len(digits) // 7
                    run.check_memory(plans.runtime.allocated + len(seen) * entry_bytes)
                if not graph.is_goal[node]:
                    moves.append(move)
                    stack.append((iter(range(first[node], first[node + 1])), longer, rest))
                    break
                if rest == 0:
                    yield Route(state, (*moves, move))
            else:
                stack.pop()
                del moves[-1:]
