"""Looks states up in pattern databases."""

from cpsolve._engines.search.jit.language import (
    Bytes,
    Ints,
    Record,
    Shorts,
    Words,
    inline,
    prefetch,
)
from cpsolve._engines.search.kernels.queue import NEVER

UNREACHABLE = 2**16 - 1


class Databases(Record):
    """The estimate is the greatest sum over a group of databases that share out the costs.

    A state's positions in a bundle of databases lie side by side in one word, which is a sum of
    the shares of some chunks of the state.
    """

    count: int
    unit: int  # the cost that a distance of 1 stands for
    bundles: int
    first_term: Ints  # of each bundle
    terms: Ints  # word, shift, mask, and position in `shares`
    shares: Words
    first_database: Ints  # of each bundle
    bits: Ints  # of a position in each database
    begin: Ints  # of each database in `distances`
    distances: Shorts
    ends_group: Bytes
    positions: Ints  # of each state being estimated, in each database


@inline
def rank_states(databases: Databases, keys: Words, count: int, width: int) -> None:
    for item in range(count):
        key = keys[item * width :]
        for bundle in range(databases.bundles):
            packed = 0
            for at in range(databases.first_term[bundle], databases.first_term[bundle + 1], 4):
                term = databases.terms[at:]
                packed += databases.shares[term[3] + (key[term[0]] >> term[1] & term[2])]
            first = databases.first_database[bundle:]
            for database in range(first[0], first[1]):
                position = databases.begin[database] + (
                    packed & (1 << databases.bits[database]) - 1
                )
                packed >>= databases.bits[database]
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
