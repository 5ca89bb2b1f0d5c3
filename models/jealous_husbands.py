from itertools import combinations, product
from math import comb

from cpsolve import Array, Int, ModelError, Puzzle, require

LEFT, RIGHT = 1, 0
ARROW = {LEFT: "->", RIGHT: "<-"}


def puzzle(couples: int = 3, boat: int = 2):
    """Cross the river so that no wife is with another man unless her husband is there.

    The rule holds on both banks and in the boat.
    The fields husband, wife and boat are 1 on the left bank and 0 on the right.
    The move H1+W1-> takes the first couple to the right, and W1<- brings her back.
    """
    check(couples, boat)
    bank = Int(RIGHT, LEFT)
    banks = Array([bank] * couples)
    p = Puzzle("jealous-husbands", husband=banks, wife=banks, boat=bank)
    p.start(husband=[LEFT] * couples, wife=[LEFT] * couples, boat=LEFT)
    p.goal(husband=[RIGHT] * couples, wife=[RIGHT] * couples)
    for i in range(couples):
        p.forbid(
            f"W{i + 1} is with another man, without H{i + 1}",
            lambda s, i=i: s.wife[i] != s.husband[i] and s.wife[i] in s.husband,
        )

    people = list(product("HW", range(couples)))
    sizes = range(1, min(boat, len(people)) + 1)
    crews = [crew for size in sizes for crew in combinations(people, size) if is_proper(crew)]

    def sides(s, role):
        return s.husband if role == "H" else s.wife

    @p.move(product(crews, (LEFT, RIGHT)), label=lambda crew, side: names(crew) + ARROW[side])
    def cross(s, crew, side):
        require(s.boat == side, "the boat is at the other bank")
        s.boat = 1 - side
        for role, i in crew:
            require(sides(s, role)[i] == side, f"{role}{i + 1} is on the other bank")
            sides(s, role)[i] = 1 - side

    @p.draw
    def draw(s):
        left = [(role, i) for role, i in people if sides(s, role)[i] == LEFT]
        right = [person for person in people if person not in left]
        river = r"\_/~~~" if s.boat == LEFT else r"~~~\_/"
        return f"{names(left, ' ')} {river} {names(right, ' ')}"

    return p


def is_proper(crew):
    husbands = {i for role, i in crew if role == "H"}
    wives = {i for role, i in crew if role == "W"}
    return not husbands or wives <= husbands


def names(people, between="+"):
    return between.join(f"{role}{i + 1}" for role, i in people)


def check(couples, boat):
    if not 1 <= couples <= 100:
        raise ModelError(f"--couples must be from 1 to 100, not {couples}")
    if boat < 1:
        raise ModelError(f"--boat must hold at least 1 person, not {boat}")
    if comb(2 * couples, min(boat, couples)) > 200_000:
        raise ModelError("--couples and --boat give too many ways to fill the boat; lower one")
