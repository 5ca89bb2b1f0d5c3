"""Lean breadth-first searches, each written in plain Python for one puzzle.

python -m benchmarks.search_peers hanoi DISKS PEGS
python -m benchmarks.search_peers pancakes STACK

Each stops at the goal and prints its depth. It keeps no parents, so it could not show the plan.
"""

import sys
from collections.abc import Sequence


def hanoi(disks: int, pegs: int) -> int:
    """A state is an integer with a field of `disks` bits for each peg."""
    mask = (1 << disks) - 1
    shifts = [peg * disks for peg in range(pegs)]
    pairs = [(a, b, shifts[a], shifts[b]) for a in range(pegs) for b in range(a)]
    no_disk = mask + 1
    goal = mask << shifts[-1]
    seen, layer, depth = {mask}, [mask], 0
    while goal not in seen:
        following = []
        for state in layer:
            tops = [(peg := state >> shift & mask) & -peg or no_disk for shift in shifts]
            for a, b, shift_a, shift_b in pairs:
                disk = tops[a] if tops[a] < tops[b] else tops[b]
                if disk != no_disk:
                    after = state ^ (disk << shift_a | disk << shift_b)
                    if after not in seen:
                        seen.add(after)
                        following.append(after)
        layer, depth = following, depth + 1
    return depth


def pancakes(stack: Sequence[int]) -> int:
    start, goal = bytes(stack), bytes(sorted(stack))
    counts = range(2, len(stack) + 1)
    seen, layer, depth = {start}, [start], 0
    while goal not in seen:
        following = []
        for state in layer:
            for count in counts:
                after = state[count - 1 :: -1] + state[count:]
                if after not in seen:
                    seen.add(after)
                    following.append(after)
            if goal in seen:
                break
        layer, depth = following, depth + 1
    return depth


if __name__ == "__main__":
    if sys.argv[1] == "hanoi":
        print(hanoi(int(sys.argv[2]), int(sys.argv[3])))
    else:
        print(pancakes([int(size) for size in sys.argv[2].split(",")]))
