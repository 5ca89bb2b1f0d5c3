"""Looks states up in pattern databases."""

from cpsolve._engines.search.kernels.queue import NEVER
from cpsolve._native.language import Bytes, Ints, Record, Shorts, Words, inline, prefetch

UNREACHABLE = 2**16 - 1


class Databases(Record):
    """The estimate is the greatest sum over a group of databases that share out the costs."""

    count: int
    unit: int  # the cost that a distance of 1 stands for
    first_term: Ints  # of each database
    terms: Ints  # word, shift, mask, and position in `shares`
    shares: Ints  # what some bits of a state add to its position in `distances`
    distances: Shorts
    ends_group: Bytes
    positions: Ints  # of each state being estimated, in each database


@inline
def rank_states(databases: Databases, keys: Words, count: int, width: int) -> None:
    for item in range(count):
        key = keys[item * width :]
        for database in range(databases.count):
            position = 0
            for at in range(databases.first_term[database], databases.first_term[database + 1], 4):
                term = databases.terms[at:]
                position += databases.shares[term[3] + (key[term[0]] >> term[1] & term[2])]
            databases.positions[item * databases.count + database] = position
            prefetch(databases.distances, position)


@inline
def look_up(databases: Databases, item: int) -> int:
    """The estimate of one of the states that were just ranked."""
    best, total = 0, 0
    for database in range(databases.count):
        distance = databases.distances[databases.positions[item * databases.count + database]]
        if distance == UNREACHABLE:
            return NEVER
        total += distance
        if databases.ends_group[database]:
            best, total = max(best, total), 0
    return best * databases.unit
