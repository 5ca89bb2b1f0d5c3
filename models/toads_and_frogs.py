from cpsolve import Array, ModelError, OneOf, Puzzle, require

TOAD, FROG, GAP = "T", "F", "_"


def puzzle(size: int = 3):
    """Swap the toads and the frogs: TTT_FFF must become FFF_TTT.

    Toads go right and frogs go left, by a step into the gap or a jump over one of the
    other kind. --size is the number of each. The move 3->4 goes from cell 3 to cell 4.
    """
    check(size)
    cells = range(2 * size + 1)

    p = Puzzle("toads-and-frogs", cell=Array(OneOf(TOAD, FROG, GAP) for _ in cells))
    p.start(cell=TOAD * size + GAP + FROG * size)
    p.goal(cell=FROG * size + GAP + TOAD * size)

    hops = [
        (cell, cell + step) for cell in cells for step in (1, 2, -1, -2) if cell + step in cells
    ]

    @p.move(hops, label=lambda source, target: f"{source + 1}->{target + 1}")
    def hop(s, source, target):
        animal, other = (TOAD, FROG) if target > source else (FROG, TOAD)
        require(s.cell[source] == animal, "only a toad goes right, and only a frog goes left")
        require(s.cell[target] == GAP, "the cell is taken")
        if abs(target - source) == 2:
            require(s.cell[(source + target) // 2] == other, "a jump must pass the other kind")
        s.cell[source], s.cell[target] = GAP, animal

    @p.draw
    def draw(s):
        return "".join(s.cell)

    return p


def check(size):
    if not 1 <= size <= 1000:
        raise ModelError(f"--size must be from 1 to 1,000, not {size}")
