import csv
import re
from difflib import get_close_matches
from pathlib import Path
from unicodedata import normalize

from cpsolve import ModelError, OneOf, Puzzle, require


def puzzle(start: str = "Arad", goal: str = "Bucharest", file: Path | None = None):
    """Find the shortest way between two towns, on the textbook's map of Romania.

    --file roads.csv gives another map, in rows of town, town and distance. Roads run both ways.
    A move is the name of the next town. The heuristic is the straight-line distance to
    Bucharest, and is zero for any other goal or map.
    """
    roads = both_ways(ROMANIA if file is None else read_roads(Path(file)))
    start, goal = town_named(start, roads, "--start"), town_named(goal, roads, "--goal")
    guesses = TO_BUCHAREST if file is None and goal == "Bucharest" else {}

    p = Puzzle("route", town=OneOf(*roads))
    p.start(town=start)
    p.goal(town=goal)

    @p.move(roads, label=str, cost=lambda s, town: roads[town][s.town])
    def drive(s, town):
        require(s.town in roads[town], "no road leads there")
        s.town = town

    @p.heuristic
    def straight_line(s):
        return guesses.get(s.town, 0)

    return p


# The distances are those of Russell and Norvig, Artificial Intelligence: A Modern Approach.
ROMANIA = [
    ("Arad", "Sibiu", 140),
    ("Arad", "Timisoara", 118),
    ("Arad", "Zerind", 75),
    ("Bucharest", "Fagaras", 211),
    ("Bucharest", "Giurgiu", 90),
    ("Bucharest", "Pitesti", 101),
    ("Bucharest", "Urziceni", 85),
    ("Craiova", "Drobeta", 120),
    ("Craiova", "Pitesti", 138),
    ("Craiova", "Rimnicu Vilcea", 146),
    ("Drobeta", "Mehadia", 75),
    ("Eforie", "Hirsova", 86),
    ("Fagaras", "Sibiu", 99),
    ("Hirsova", "Urziceni", 98),
    ("Iasi", "Neamt", 87),
    ("Iasi", "Vaslui", 92),
    ("Lugoj", "Mehadia", 70),
    ("Lugoj", "Timisoara", 111),
    ("Oradea", "Sibiu", 151),
    ("Oradea", "Zerind", 71),
    ("Pitesti", "Rimnicu Vilcea", 97),
    ("Rimnicu Vilcea", "Sibiu", 80),
    ("Urziceni", "Vaslui", 142),
]
TO_BUCHAREST = {
    "Arad": 366,
    "Bucharest": 0,
    "Craiova": 160,
    "Drobeta": 242,
    "Eforie": 161,
    "Fagaras": 176,
    "Giurgiu": 77,
    "Hirsova": 151,
    "Iasi": 226,
    "Lugoj": 244,
    "Mehadia": 241,
    "Neamt": 234,
    "Oradea": 380,
    "Pitesti": 100,
    "Rimnicu Vilcea": 193,
    "Sibiu": 253,
    "Timisoara": 329,
    "Urziceni": 80,
    "Vaslui": 199,
    "Zerind": 374,
}


def both_ways(rows):
    """For each town in alphabetical order, the distance to each of its neighbours."""
    roads = {}
    for a, b, length in rows:
        for here, there in ((a, b), (b, a)):
            known = roads.setdefault(here, {})
            known[there] = min(length, known.get(there, length))
    return dict(sorted(roads.items()))


def spelling(name):
    return re.sub(r"[\s_-]+", " ", normalize("NFKC", name)).strip().casefold()


def town_named(typed, towns, flag):
    by_spelling = {spelling(town): town for town in towns}
    if spelling(typed) in by_spelling:
        return typed if typed in towns else by_spelling[spelling(typed)]
    near = [by_spelling[name] for name in get_close_matches(spelling(typed), by_spelling, 1, 0.5)]
    advice = f"Did you mean {near[0]!r}?" if near else f"It has {', '.join(list(towns)[:8])}, ..."
    raise ModelError(f"{flag}: the map has no town {typed!r}. {advice}")


def read_roads(path):
    """Lines before the first road, such as a title and a header, are passed over."""
    try:
        lines = normalize("NFKC", path.read_text("utf-8-sig")).splitlines()
    except (OSError, UnicodeDecodeError) as error:
        why = getattr(error, "strerror", "it is not UTF-8 text; save it as UTF-8")
        raise ModelError(f"cannot read the file: {why}", str(path)) from None
    separator = max(",;\t|、 ", key=lambda mark: sum(line.count(mark) >= 2 for line in lines))
    names, rows = {}, []
    for number, row in enumerate(csv.reader(lines, delimiter=separator, skipinitialspace=True), 1):
        cells = [" ".join(cell.split()) for cell in row if cell.strip()]
        if not cells or cells[0].startswith("#"):
            continue
        if len(cells) == 3 and re.fullmatch(r"\d{1,12}([.,]0{1,2})?", cells[2]):
            a, b = (names.setdefault(spelling(cell), cell) for cell in cells[:2])
            rows.append((a, b, int(re.split("[.,]", cells[2])[0])))
        elif rows or (len(cells) >= 3 and re.match(r"[-+]?\d", cells[2])):
            message = f"a road is two towns and a whole number, but this has {', '.join(cells)}"
            raise ModelError(message, f"{path}:{number}")
    if not rows:
        raise ModelError("there is no road; write rows such as Arad,Sibiu,140", str(path))
    return rows
