from itertools import product

from cpsolve import Int, Puzzle, require

LEFT, RIGHT = 1, 0
ARROW = {LEFT: "->", RIGHT: "<-"}
EVERYONE = ("hunter", "wolf", "goat", "cabbage")


def puzzle():
    """Ferry a wolf, a goat and a cabbage over a river, one at a time.

    Without the hunter, the wolf eats the goat and the goat eats the cabbage.
    Each field is 1 on the left bank and 0 on the right.
    The move goat-> takes the goat to the right, and alone<- rows back empty.
    """
    bank = Int(RIGHT, LEFT)
    p = Puzzle("wolf-goat-cabbage", hunter=bank, wolf=bank, goat=bank, cabbage=bank)
    p.start(hunter=LEFT, wolf=LEFT, goat=LEFT, cabbage=LEFT)
    p.goal(hunter=RIGHT, wolf=RIGHT, goat=RIGHT, cabbage=RIGHT)
    p.forbid("the wolf eats the goat", lambda s: s.wolf == s.goat != s.hunter)
    p.forbid("the goat eats the cabbage", lambda s: s.goat == s.cabbage != s.hunter)

    crossings = product(("alone", "wolf", "goat", "cabbage"), (LEFT, RIGHT))

    @p.move(crossings, label=lambda load, side: load + ARROW[side])
    def cross(s, load, side):
        require(s.hunter == side, "the hunter is on the other bank")
        s.hunter = 1 - side
        if load != "alone":
            require(getattr(s, load) == side, f"the {load} is on the other bank")
            setattr(s, load, 1 - side)

    @p.draw
    def draw(s):
        left = [name for name in EVERYONE if getattr(s, name) == LEFT]
        right = [name for name in EVERYONE if getattr(s, name) == RIGHT]
        return " ".join([*left, "~~~", *right])

    return p
