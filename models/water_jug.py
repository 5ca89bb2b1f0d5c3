from itertools import permutations

from cpsolve import Array, Int, Puzzle, require


def puzzle(capacities=(3, 5, 8), start=(0, 0, 8), goal=(0, 4, 4)):
    """Share the water evenly, using unmarked jugs."""
    p = Puzzle("water-jug", jug=Array(Int(0, c) for c in capacities))
    p.start(jug=start)
    p.goal(jug=goal)
    p.invariant("no water is lost", lambda s: sum(s.jug) == sum(start))

    @p.move(permutations(range(len(capacities)), 2), label="{source}->{target}")
    def pour(s, source, target):
        amount = min(s.jug[source], capacities[target] - s.jug[target])
        require(amount > 0, "nothing to pour")
        s.jug[source] -= amount
        s.jug[target] += amount

    return p
