from cpsolve import Array, Int, Puzzle, boards, require

SIDE = 6


def puzzle(board: str = "BB.C../D..C../DAAC../D.EEE./.....F/.GGG.F"):
    """Slide cars along their lanes until the red car, A, reaches the right edge.

    --board is 36 characters, six rows of six, or a line of the Rush Hour database,
    with o or . for an empty cell, x for a wall, and a letter for each car.
    The field position is each car's distance from the left or top edge, A first.
    The move B+2 slides B two cells right or down, and B-1 one cell left or up.
    """
    cars, walls = boards.rush_hour(board)

    p = Puzzle("rush-hour", position=Array(Int(0, SIDE - car.length) for car in cars))
    p.start(position=[car.position for car in cars])
    p.goal(lambda s: s.position[0] == SIDE - cars[0].length)

    # covers[i][position] is the set of cells under car i when it is at that position.
    covers = [
        [set(car.lane[at : at + car.length]) for at in range(SIDE - car.length + 1)] for car in cars
    ]
    slides = [
        (i, sign * distance)
        for i, car in enumerate(cars)
        for distance in range(1, SIDE - car.length + 1)
        for sign in (1, -1)
    ]

    @p.move(slides, label=lambda i, distance: f"{cars[i].name}{distance:+}")
    def slide(s, i, distance):
        here, there = s.position[i], s.position[i] + distance
        require(0 <= there <= SIDE - cars[i].length, "the car would leave the board")
        path = set(cars[i].lane[min(here, there) : max(here, there) + cars[i].length])
        require(path.isdisjoint(walls), "a wall is in the way")
        for j, other in enumerate(cars):
            for at, cells in enumerate(covers[j]):
                if j != i and not path.isdisjoint(cells):
                    require(s.position[j] != at, f"{other.name} is in the way")
        s.position[i] = there

    @p.draw
    def draw(s):
        symbols = dict.fromkeys(walls, "x")
        for i, car in enumerate(cars):
            symbols |= dict.fromkeys(covers[i][s.position[i]], car.name)
        rows = [[symbols.get((r, c), ".") for c in range(SIDE)] for r in range(SIDE)]
        return "\n".join(" ".join(row) for row in rows)

    return p
