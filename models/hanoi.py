from itertools import permutations
from string import ascii_uppercase

from cpsolve import Array, Int, ModelError, Puzzle, require


def puzzle(disks: int = 2, pegs: int = 3):
    """Move a tower of disks to the last peg, never putting a disk on a smaller one.

    The field peg says where each disk is, from the smallest, A, to the largest.
    The move A:1->3 takes disk A from peg 1 to peg 3.
    """
    check(disks, pegs)
    all_pegs = range(1, pegs + 1)

    p = Puzzle("hanoi", peg=Array([Int(1, pegs)] * disks))
    p.start(peg=[1] * disks)
    p.goal(peg=[pegs] * disks)

    moves = [(disk, *ends) for disk in range(disks) for ends in permutations(all_pegs, 2)]

    @p.move(moves, label=lambda disk, source, target: f"{name(disk)}:{source}->{target}")
    def move(s, disk, source, target):
        require(s.peg[disk] == source, "the disk is on another peg")
        for smaller in range(disk):
            require(s.peg[smaller] != source, "a smaller disk lies on it")
            require(s.peg[smaller] != target, "it would lie on a smaller disk")
        s.peg[disk] = target

    @p.draw
    def draw(s):
        towers = [[d for d in reversed(range(disks)) if s.peg[d] == peg] for peg in all_pegs]
        return " ".join("|" + "".join(map(name, tower)).ljust(disks, "-") for tower in towers)

    return p


def name(disk):
    """A to Z, then AA to ZZ, and so on."""
    return ascii_uppercase[disk % 26] * (disk // 26 + 1)


def check(disks, pegs):
    if not 1 <= disks <= 100:
        raise ModelError(f"--disks must be from 1 to 100, not {disks}")
    if not 2 <= pegs <= 20:
        raise ModelError(f"--pegs must be from 2 to 20, not {pegs}")
