from pathlib import Path

from cpsolve import Array, Bool, Int, Puzzle, boards, require

STEPS = {"l": (0, -1), "u": (-1, 0), "r": (0, 1), "d": (1, 0)}
EXAMPLE = "######/#  . #/# $$ #/#@ #.#/######"


def sokoban(room, walking_cost):
    number = {cell: i for i, cell in enumerate(room.floor)}
    # ahead[direction][i] is the floor cell next to cell i, where there is no wall.
    ahead = {
        direction: {
            number[r, c]: number[r + down, c + right]
            for r, c in room.floor
            if (r + down, c + right) in number
        }
        for direction, (down, right) in STEPS.items()
    }

    p = Puzzle("sokoban", player=Int(0, len(number) - 1), box=Array(Bool() for _ in number))
    p.start(player=number[room.player], box=[cell in room.boxes for cell in room.floor])
    p.goal(box=[cell in room.targets for cell in room.floor])
    p.letters({letter: letter for letter in "lurdLURD"})

    def step(cell, direction):
        require(cell in ahead[direction], "a wall is in the way")
        return ahead[direction][cell]

    @p.move(STEPS, label="{direction}", cost=walking_cost)
    def walk(s, direction):
        s.player = step(s.player, direction)
        require(not s.box[s.player], "a box is in the way; a push is written in capitals")

    @p.move(STEPS, label=str.upper)
    def push(s, direction):
        s.player = step(s.player, direction)
        require(s.box[s.player], "there is no box to push")
        beyond = step(s.player, direction)
        require(not s.box[beyond], "another box is in the way")
        s.box[s.player], s.box[beyond] = False, True

    @p.draw
    def draw(s):
        rows = [list(row) for row in room.rows]
        for (r, c), i in number.items():
            symbols = "@+" if i == s.player else "$*" if s.box[i] else " ."
            rows[r][c] = symbols[(r, c) in room.targets]
        return "\n".join("".join(row) for row in rows)

    return p


def puzzle(
    file: Path | None = None,
    level: int | None = None,
    board: str | None = None,
    pushes: bool = False,
):
    """Push every box onto a target, in the fewest steps.

    --file is a collection (.xsb, .sok or .slc), and --level picks from it; or --board
    gives one level, with / between its rows. --pushes makes walking cost nothing.
    Floor cells count from 0 in reading order: player is one, and box has a flag for each.
    The moves l, u, r and d walk left, up, right and down. L, U, R and D push.
    """
    if board is None and file is None:
        board = EXAMPLE
    return sokoban(boards.sokoban(board, file, level), walking_cost=0 if pushes else 1)
