from cpsolve import Array, Bool, ModelError, Puzzle, require

DIRECTIONS = ((0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, -1))


def puzzle(side: int = 5, empty: int = 1, last: int | None = None):
    """Jump pegs over one another on a triangular board, until one is left.

    Holes are numbered by rows: 1 / 2 3 / 4 5 6 and so on. --empty is the hole that starts
    empty, and --last is where the last peg must be: by default, anywhere.
    The move 4->1 jumps from hole 4 to hole 1, and removes the peg between them.
    """
    check(side, empty, last)
    places = [(row, column) for row in range(side) for column in range(row + 1)]
    hole = {place: index for index, place in enumerate(places)}
    numbers = range(1, len(places) + 1)

    p = Puzzle("peg-solitaire", peg=Array(Bool() for _ in places))
    p.start(peg=[number != empty for number in numbers])
    if last is None:
        p.goal(lambda s: sum(s.peg) == 1)
    else:
        p.goal(peg=[number == last for number in numbers])

    jumps = [
        (hole[r, c], hole[r + down, c + right], hole[r + 2 * down, c + 2 * right])
        for r, c in places
        for down, right in DIRECTIONS
        if (r + 2 * down, c + 2 * right) in hole
    ]

    @p.move(jumps, label=lambda source, over, target: f"{source + 1}->{target + 1}")
    def jump(s, source, over, target):
        require(s.peg[source], "there is no peg to move")
        require(s.peg[over], "there is no peg to jump over")
        require(not s.peg[target], "the hole is taken")
        s.peg[source], s.peg[over], s.peg[target] = False, False, True

    @p.draw
    def draw(s):
        rows = [["o" if s.peg[hole[r, c]] else "." for c in range(r + 1)] for r in range(side)]
        return "\n".join(" " * (side - len(row)) + " ".join(row) for row in rows)

    return p


def check(side, empty, last):
    if not 1 <= side <= 50:
        raise ModelError(f"--side must be from 1 to 50, not {side}")
    holes = side * (side + 1) // 2
    for flag, number in (("--empty", empty), ("--last", last)):
        if number is not None and not 1 <= number <= holes:
            raise ModelError(f"{flag} must be a hole from 1 to {holes}, not {number}")
