"""Chooses pattern databases, and shares the costs among them so that their sum is admissible.

Several recipes are tried on small patterns and judged by their estimates of sample states. The
best is then repeated on patterns as large as time allows.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from math import prod
from operator import add
from random import Random
from typing import NamedTuple

from cpsolve._analysis.outline import outline_of
from cpsolve._core.rules import State
from cpsolve._engines.search.estimates.projecting import Database, Pattern, Projector
from cpsolve._engines.search.kernels.patterns import UNREACHABLE, Databases
from cpsolve._engines.search.kernels.progress import BATCH
from cpsolve._engines.search.space import Space
from cpsolve._native.language import Bytes, Ints, Shorts
from cpsolve._native.runtime import buffer_of

_TRIAL_STATES = 4096
_MAX_STATES = 2**28
_MAX_GROUPS = 4
_CHUNK_BITS = 8


class Recipe(NamedTuple):
    goal_weight: float  # how much a pattern prefers another goal to a feature that it depends on
    is_polite: bool  # whether a pattern leaves alone the costs of moves that serve other goals
    order: int  # of the goals: 0 as declared, 1 reversed, or else the seed of a shuffle


_FIRST_RECIPES = [
    Recipe(2.0, True, 0),
    Recipe(0.3, True, 0),
    Recipe(0.01, False, 1),
    Recipe(2.0, True, 1),
    Recipe(0.3, False, 1),
    Recipe(0.01, True, 0),
]


class Group(NamedTuple):
    """Databases whose distances may be added."""

    recipe: Recipe
    limit: int  # on the states of each
    databases: list[Database]
    seconds: float

    def estimate(self, values: Sequence[int]) -> int | None:
        """None for a dead end."""
        distances = [database.at(values) for database in self.databases]
        return None if UNREACHABLE in distances else sum(distances)


class PatternChooser:
    def __init__(self, space: Space) -> None:
        self._space = space
        self._clock = space.runtime.clock
        self._outline = outline_of(space.plain_task, space.runtime.run)
        self._projector = Projector(space.plain_task, self._outline, space.runtime)
        self._serves = self._goals_served()
        self._goals = sorted(set().union(*self._serves)) or sorted(self._outline.goal)
        self._dependence: dict[int, dict[int, float]] = {}
        self._recipes = self._all_recipes()
        self._groups: list[Group] = []  # the best first
        self._samples: list[tuple[int, ...]] = []

    def improve(self, seconds: float, samples: Sequence[State]) -> Databases | None:
        """Databases that are clearly better than the last, if this much time finds any."""
        began, limit = self._clock(), self._space.settings.trial_states or _TRIAL_STATES
        self._samples = [*self._outline.starts[:1], *map(self._outline.values_in, samples)]
        known = self._groups
        trials = [self._group(next(self._recipes), limit)]
        while len(trials) < 2 or (self._clock() - began < seconds / 3 and len(trials) < 12):
            trials.append(self._group(next(self._recipes), limit))
        groups = self._best([*known, *trials])
        for group in groups[:1]:
            while larger := self._enlarged(group, began + seconds - self._clock()):
                groups.append(group := larger)
        groups = self._best(groups)
        before, after = self._scores([known, groups])
        if after <= before * 1.01:
            return None
        self._groups = groups
        return self._tables()

    def _enlarged(self, group: Group, seconds: float) -> Group | None:
        """The recipe on larger patterns, if there is time for them and they can be larger."""
        runtime = self._space.runtime
        states = sum(len(database.distance) for database in group.databases) + 1
        growth = min(seconds / max(group.seconds, 1e-4), 24)
        room = (runtime.run.memory_limit - runtime.allocated) // 32 if states > 2**18 else 2**23
        affordable = min(states * growth, room, _MAX_STATES)
        limit = int(affordable)
        while limit > group.limit:
            sizes = [self._size(pattern) for pattern in self._patterns(group.recipe, limit)]
            if sum(sizes) <= affordable:
                return self._group(group.recipe, limit) if sum(sizes) > 2 * states else None
            limit = max(sizes) - 1
        return None

    def _all_recipes(self) -> Iterator[Recipe]:
        yield from _FIRST_RECIPES
        for seed in count(2):
            yield _FIRST_RECIPES[seed % len(_FIRST_RECIPES)]._replace(order=seed)

    def _goals_served(self) -> list[set[int]]:
        """For each operator, the goals that it changes, leaving out any that more moves change.

        So a feature like a blank, which moves with everything else, is not a goal in itself.
        """
        changers = self._projector.changers
        changed: list[list[int]] = [[] for _ in self._outline.operators]
        for feature in self._outline.goal:
            for operator in changers[feature]:
                changed[operator].append(feature)
        fewest = [min((len(changers[goal]) for goal in goals), default=0) for goals in changed]
        return [
            {goal for goal in goals if len(changers[goal]) <= 2 * least}
            for goals, least in zip(changed, fewest, strict=True)
        ]

    def _depends(self, feature: int) -> dict[int, float]:
        """The part of the operators that change the feature which involve each other feature."""
        if feature not in self._dependence:
            operators = self._projector.changers[feature]
            counts = Counter(f for number in operators for f in self._projector.touched[number])
            self._dependence[feature] = {f: n / len(operators) for f, n in counts.items()}
        return self._dependence[feature]

    def _size(self, pattern: Sequence[int]) -> int:
        return prod(self._projector.sizes[feature] for feature in pattern)

    def _patterns(self, recipe: Recipe, limit: int) -> Iterator[Pattern]:
        """Patterns that cover the goals, each grown from the first goal that is left."""
        left = self._goals[:: -1 if recipe.order == 1 else 1]
        if recipe.order > 1:
            Random(recipe.order).shuffle(left)
        while left:
            pattern = self._grown(left, recipe.goal_weight, limit)
            left = [goal for goal in left if goal not in pattern]
            yield pattern

    def _grown(self, goals: list[int], goal_weight: float, limit: int) -> Pattern:
        sizes = self._projector.sizes
        bonus = {goal: goal_weight * (1 - rank / 1e6) for rank, goal in enumerate(goals)}
        pull = dict.fromkeys(goals, 0.0)
        pattern: list[int] = []
        feature: int | None = goals[0]
        while feature is not None:
            self._space.runtime.run.check()
            pattern.append(feature)
            for other, share in self._depends(feature).items():
                pull[other] = pull.get(other, 0) + share
            room = limit // self._size(pattern)
            fitting = [f for f in pull if sizes[f] <= room and f not in pattern]
            weight = 0 if goal_weight > 1 else 1 / len(pattern)
            feature = max(
                fitting,
                key=lambda f: (
                    bonus.get(f, 0) + pull[f] * (weight if f in bonus else 1 / len(pattern))
                ),
                default=None,
            )
        return tuple(sorted(pattern))

    def _group(self, recipe: Recipe, limit: int) -> Group:
        """Saturated cost partitioning: each database leaves the next what it does not use."""
        began = self._clock()
        prices = self._projector.prices.copy()
        patterns = list(self._patterns(recipe, limit))
        databases = []
        left = set(self._goals)
        for pattern in patterns:
            own = left.intersection(pattern)
            left -= own
            offers = prices
            if recipe.is_polite:
                offers = [
                    0 if goals and goals <= left else price
                    for price, goals in zip(prices, self._serves, strict=True)
                ]
            is_saturated = bool(left) and not (recipe.is_polite and all(self._serves))
            database = self._projector.database(pattern, offers, prices, is_saturated)
            if database is not None:
                databases.append(database)
        useful = [d for d in databases if any(map(d.at, self._samples))]
        return Group(recipe, limit, useful, self._clock() - began)

    def _estimates(self, groups: Sequence[Group]) -> list[list[int]]:
        """Of the samples, by each group. A dead end is worth a little more than any estimate."""
        rows = [[group.estimate(values) for values in self._samples] for group in groups]
        dead = 2 + max((x for row in rows for x in row if x is not None), default=0) * 5 // 4
        return [[dead if x is None else x for x in row] for row in rows]

    def _scores(self, selections: list[list[Group]]) -> list[int]:
        rows = iter(self._estimates([group for groups in selections for group in groups]))
        return [
            sum(map(max, zip(*[next(rows) for _ in groups], strict=True))) for groups in selections
        ]

    def _best(self, groups: list[Group]) -> list[Group]:
        """A few groups, each of which adds enough to the maximum to pay for its look-ups."""
        rows = self._estimates(groups)
        chosen: list[Group] = []
        best = [0] * len(self._samples)
        while len(chosen) < _MAX_GROUPS:
            totals = [sum(map(max, best, row)) for row in rows]
            index = max(
                range(len(groups)), key=lambda i: (totals[i], groups[i].limit), default=None
            )
            if index is None or totals[index] <= sum(best) * 1.005:
                break
            chosen.append(groups[index])
            best = list(map(max, best, rows[index]))
        return chosen

    def _tables(self) -> Databases:
        databases = [database for group in self._groups for database in group.databases]
        runtime = self._space.runtime
        distances = runtime.zeros(Shorts, sum(len(database.distance) for database in databases))
        first_term, begin = [0], 0
        terms: list[int] = []
        shares: list[int] = []
        for database in databases:
            distances[begin : begin + len(database.distance)] = database.distance
            self._add_terms(database, begin, terms, shares)
            first_term.append(len(terms))
            begin += len(database.distance)
        ends = [d is group.databases[-1] for group in self._groups for d in group.databases]
        return Databases(
            count=len(databases),
            unit=self._projector.unit,
            first_term=buffer_of(Ints, first_term),
            terms=buffer_of(Ints, terms),
            shares=buffer_of(Ints, shares),
            distances=distances,
            ends_group=buffer_of(Bytes, ends),
            positions=runtime.zeros(Ints, BATCH * len(databases)),
        )

    def _add_terms(
        self, database: Database, begin: int, terms: list[int], shares: list[int]
    ) -> None:
        """A state's position in a database is a sum over its facts, and so over chunks of it."""
        packing = self._space.packing
        columns: dict[int, list[int]] = {}
        for feature, stride in zip(database.pattern, database.strides, strict=True):
            for index, (variable, value) in enumerate(self._outline.features[feature]):
                field = packing.fields[variable]
                column = columns.setdefault(variable, [0] * (field.mask + 1))
                column[value - field.low] += index * stride
        for chunk, table in packing.tabulate(columns, _CHUNK_BITS, add, 0):
            terms += [chunk.word, chunk.shift, chunk.mask, len(shares)]
            shares += [share + begin for share in table]
            begin = 0
