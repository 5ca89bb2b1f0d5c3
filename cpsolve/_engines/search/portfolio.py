"""Shares time among searches of one space."""

from cpsolve._engines.search.frontier import BestFirst, BreadthFirst, Frontier
from cpsolve._engines.search.space import Space


class Portfolio:
    def __init__(self, space: Space, keeps: int, ceiling: int) -> None:
        self.space = space
        self.leader: Frontier
        if space.step and "dijkstra" not in space.settings.strategies:
            self.leader = BreadthFirst(space, keeps, ceiling, space.step)
        else:
            self.leader = BestFirst(space, keeps, ceiling)

    def advance(self) -> Frontier:
        self.space.tune_if_slow()
        self.leader.advance()
        return self.leader
