from cpsolve import ModelError, Permutation, Puzzle, boards, require

BLANK = 0
STEPS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}


def puzzle(board: str = "8 6 7/2 5 4/3 0 1", goal: str | None = None):
    """Slide numbered tiles into order: the 8-puzzle, the 15-puzzle and other sizes.

    Give --board and --goal as rows separated by /, or as a flat list if they are square.
    0 is the blank. The default goal has the tiles in order and the blank last.
    The field board lists the tiles row by row. A move says where the blank goes.
    The heuristics are manhattan and misplaced.
    """
    tiles, wanted, width = read_boards(board, goal)
    size, height = len(tiles), len(tiles) // width

    p = Puzzle("sliding-tiles", board=Permutation(range(size)))
    p.start(board=tiles)
    p.goal(board=wanted)

    @p.move(STEPS, label="{direction}")
    def slide(s, direction):
        down, right = STEPS[direction]
        blank = s.board.index(BLANK)
        row, column = blank // width + down, blank % width + right
        require(0 <= row < height and 0 <= column < width, "the blank is at the edge")
        tile = row * width + column
        s.board[blank], s.board[tile] = s.board[tile], BLANK

    # From each cell, the steps home for each tile. The blank counts for nothing.
    homes = [divmod(wanted.index(tile), width) for tile in range(1, size)]
    steps = [
        [0, *(abs(cell // width - r) + abs(cell % width - c) for r, c in homes)]
        for cell in range(size)
    ]

    @p.heuristic
    def manhattan(s):
        return sum(steps[cell][tile] for cell, tile in enumerate(s.board))

    @p.heuristic
    def misplaced(s):
        return sum(
            tile != BLANK and tile != home for tile, home in zip(s.board, wanted, strict=True)
        )

    @p.draw
    def draw(s):
        cells = [str(tile or ".").rjust(len(str(size - 1))) for tile in s.board]
        return "\n".join(" ".join(cells[i : i + width]) for i in range(0, size, width))

    # A plan such as URRD moves the blank. Some people mean the tiles, which go the other way.
    opposites = dict(zip("DURL", STEPS, strict=True))
    p.letters(dict(zip("UDLR", STEPS, strict=True)), "the blank", (opposites, "the tiles"))
    return p


def read_boards(board, goal):
    rows = boards.tiles(board)
    height, width = len(rows), len(rows[0])
    size = height * width
    if size > 400:
        raise ModelError(f"--board has {size} cells, past the limit of 400")
    wanted = [*range(1, size), BLANK]
    if goal is not None:
        goal_rows = boards.tiles(goal, "--goal", width)
        if (len(goal_rows), len(goal_rows[0])) != (height, width):
            raise ModelError(f"--goal needs {height} rows of {width}, as --board has")
        wanted = [tile for row in goal_rows for tile in row]
    return [tile for row in rows for tile in row], wanted, width
