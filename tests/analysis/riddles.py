"""Folklore puzzles that are impossible for a reason. Each has a twin that can be solved."""

from itertools import combinations, permutations, product

from cpsolve import Array, Bool, Int, OneOf, Permutation, Puzzle, require


def chameleons(solvable, scale=1):
    start = (13 * scale, (16 if solvable else 15) * scale, 17 * scale)
    total = sum(start)
    p = Puzzle("chameleons", colour=Array([Int(0, total)] * 3))
    p.start(colour=start)
    p.goal(lambda s: any(number == total for number in s.colour))

    @p.move(range(3))
    def meet(s, third):
        for colour in range(3):
            s.colour[colour] += 2 if colour == third else -1

    return p


def many_chameleons(solvable):
    return chameleons(solvable, scale=10**9)


def dominoes(solvable, side=8):
    cells = list(product(range(side), repeat=2))
    cut = {(0, 0), (0, side - 1) if solvable else (side - 1, side - 1)}
    p = Puzzle("dominoes", covered=Array([Bool()] * len(cells)))
    p.start(covered=[cell in cut for cell in cells])
    p.goal(lambda s: all(s.covered))
    pairs = combinations(enumerate(cells), 2)

    @p.move((i, j) for (i, a), (j, b) in pairs if abs(a[0] - b[0]) + abs(a[1] - b[1]) == 1)
    def lay(s, i, j):
        require(not s.covered[i] and not s.covered[j])
        s.covered[i] = s.covered[j] = True

    return p


def circle(solvable):
    p = Puzzle("circle", n=Array([Int(0, 10**6)] * 6))
    p.start(n=[1, 0, 0, 1, 0, 0] if solvable else [1, 0, 1, 0, 0, 0])
    p.goal(lambda s: s.n[0] == s.n[1] == s.n[2] == s.n[3] == s.n[4] == s.n[5])

    @p.move(range(6))
    def add(s, i):
        s.n[i] += 1
        s.n[i - 1] += 1

    return p


def dragon(solvable):
    p = Puzzle("dragon", heads=Int(0, 10**12))
    p.start(heads=99 if solvable else 100)
    p.goal(heads=0)

    @p.move([(15, 24), (17, 2), (20, 14), (5, 17)])
    def strike(s, cut, grown):
        require(s.heads >= cut)
        s.heads += grown - cut

    @p.move()
    def finish(s):
        s.heads -= 15

    return p


def blackboard(solvable):
    size = 11 if solvable else 10
    p = Puzzle("blackboard", n=Array([Int(0, 1000)] * size))
    p.start(n=range(1, size + 1))
    p.goal(n=[0] * size)

    @p.move(combinations(range(size), 2))
    def subtract(s, i, j):
        s.n[i], s.n[j] = abs(s.n[i] - s.n[j]), 0

    return p


def cups(solvable):
    p = Puzzle("cups", cup=Array([OneOf("up", "down")] * 40))
    p.start(cup=["up"] * 40)
    p.goal(lambda s: s.cup.count("down") == (18 if solvable else 17))

    @p.move(range(37))
    def turn(s, first):
        for i in range(first, first + 4):
            s.cup[i] = "up" if s.cup[i] == "down" else "down"

    return p


def mu(solvable):
    p = Puzzle("mu", letters=Int(0, 100))
    p.start(letters=1)
    p.goal(letters=5 if solvable else 0)

    @p.move()
    def double(s):
        s.letters *= 2

    @p.move()
    def drop(s):
        s.letters -= 3

    return p


def soldiers(solvable, width=9, depth=4):
    ahead = 3 if solvable else 5
    cells = list(product(range(ahead + depth), range(width)))
    p = Puzzle("soldiers", at=Array([Array([Bool()] * width)] * (ahead + depth)))
    p.start(at=[[row >= ahead] * width for row in range(ahead + depth)])
    p.goal(lambda s: s.at[0][width // 2])
    ways = product(cells, [(0, 1), (1, 0), (0, -1), (-1, 0)])

    @p.move((r, c, y, x) for (r, c), (y, x) in ways if (r + 2 * y, c + 2 * x) in cells)
    def jump(s, r, c, y, x):
        require(s.at[r][c] and s.at[r + y][c + x] and not s.at[r + 2 * y][c + 2 * x])
        s.at[r][c], s.at[r + y][c + x], s.at[r + 2 * y][c + 2 * x] = False, False, True

    return p


def rotations(solvable):
    p = Puzzle("rotations", book=Permutation("ABCDEFGHIJKLMN"))
    p.start(book="BCADEFGHIJKLMN" if solvable else "BACDEFGHIJKLMN")
    p.goal(book="ABCDEFGHIJKLMN")

    @p.move(range(12))
    def rotate(s, i):
        s.book[i : i + 3] = s.book[i + 1], s.book[i + 2], s.book[i]

    return p


def tile_places(solvable):
    """The 15-puzzle the other way round: where each tile is, with the blank last."""
    p = Puzzle("tile-places", place=Array([Int(0, 15)] * 16))
    p.start(place=[*range(14), 15, 14] if solvable else [*range(13), 14, 13, 15])
    p.goal(place=range(16))

    @p.move(range(15))
    def slide(s, tile):
        a, b = s.place[tile], s.place[15]
        require(abs(a // 4 - b // 4) + abs(a % 4 - b % 4) == 1)
        s.place[tile], s.place[15] = b, a

    return p


def bishop(solvable):
    p = Puzzle("bishop", x=Int(-(10**9), 10**9), y=Int(-(10**9), 10**9))
    p.start(x=0, y=0)
    p.start(x=1, y=1)
    p.goal(lambda s: s.x - s.y == (6 if solvable else 7))

    @p.move(product([-1, 1], repeat=2))
    def step(s, x, y):
        s.x += x
        s.y += y

    return p


def leaky_tanks(solvable):
    p = Puzzle("leaky-tanks", tank=Array([Int(0, 10**6)] * 3))
    p.start(tank=[5000, 3000, 1000])
    p.goal(lambda s: s.tank[2] >= (8000 if solvable else 9001))

    @p.move(permutations(range(3), 2))
    def pump(s, source, target):
        amount = min(s.tank[source], 700)
        s.tank[source] -= amount
        s.tank[target] += amount - 1

    return p


RIDDLES = [
    *(chameleons, many_chameleons, dominoes, circle, dragon, blackboard, cups, mu, soldiers),
    *(rotations, tile_places, bishop, leaky_tanks),
]
