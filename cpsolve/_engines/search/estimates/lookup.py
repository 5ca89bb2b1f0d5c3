"""Turns pattern databases into the tables that kernels/patterns.py looks packed states up in."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from operator import add

from cpsolve._engines.search.estimates.projecting import Database, Projector
from cpsolve._engines.search.jit.language import Bytes, Ints, Shorts, Words
from cpsolve._engines.search.jit.runtime import buffer_of
from cpsolve._engines.search.kernels.patterns import Databases
from cpsolve._engines.search.kernels.progress import BATCH
from cpsolve._engines.search.packing import WORD_BITS
from cpsolve._engines.search.space import Space

_CHUNK_BITS = 8


def tables_of(
    groups: Sequence[Sequence[Database]], projector: Projector, space: Space
) -> Databases:
    databases = [database for group in groups for database in group]
    begins = list(accumulate((len(database.distance) for database in databases), initial=0))
    distances = space.runtime.zeros(Shorts, begins[-1])
    for database, begin in zip(databases, begins, strict=False):
        distances[begin : begin + len(database.distance)] = database.distance
    bundles = list(_bundles(databases))
    first_term = [0]
    terms: list[int] = []
    shares: list[int] = []
    for bundle in bundles:
        columns = _columns(bundle, projector, space)
        for chunk, table in space.packing.tabulate(columns, _CHUNK_BITS, add, 0):
            terms += [chunk.word, chunk.shift, chunk.mask, len(shares)]
            shares += table
        first_term.append(len(terms))
    return Databases(
        count=len(databases),
        unit=projector.unit,
        bundles=len(bundles),
        first_term=buffer_of(Ints, first_term),
        terms=buffer_of(Ints, terms),
        shares=buffer_of(Words, shares),
        first_database=buffer_of(Ints, accumulate(map(len, bundles), initial=0)),
        bits=buffer_of(Ints, map(_bits, databases)),
        begin=buffer_of(Ints, begins),
        distances=distances,
        ends_group=buffer_of(Bytes, [d is group[-1] for group in groups for d in group]),
        positions=space.runtime.zeros(Ints, BATCH * len(databases)),
    )


def _bits(database: Database) -> int:
    return (len(database.distance) - 1).bit_length()


def _bundles(databases: Sequence[Database]) -> Iterator[list[Database]]:
    # The spare bits are for table entries that repeat a value of a permutation. No state uses them.
    room = WORD_BITS - _CHUNK_BITS // 2
    bundle: list[Database] = []
    for database in databases:
        if sum(map(_bits, bundle)) + _bits(database) > room:
            yield bundle
            bundle = []
        bundle.append(database)
    yield bundle


def _columns(bundle: list[Database], projector: Projector, space: Space) -> dict[int, list[int]]:
    """What each value of each variable adds to a state's positions in the databases."""
    columns: dict[int, list[int]] = {}
    shift = 0
    for database in bundle:
        for feature, stride in zip(database.pattern, database.strides, strict=True):
            for index, (variable, value) in enumerate(projector.abstraction.features[feature]):
                field = space.packing.fields[variable]
                column = columns.setdefault(variable, [0] * (field.mask + 1))
                column[value - field.low] += index * stride << shift
        shift += _bits(database)
    return columns
