from cpsolve import List, OneOf, Puzzle, Set, require

PLACES = [None, (0, 1), (1, 0)]


def puzzle():
    """Visit three places in two steps."""
    p = Puzzle("trail", trail=List(OneOf(*PLACES), 2), seen=Set(PLACES))
    p.start(trail=[], seen=[])
    p.goal(seen=PLACES)

    @p.move(range(3))
    def visit(s, place):
        require(len(s.trail) < 2)
        s.trail.append(PLACES[place])
        s.seen.add(PLACES[place])

    return p
