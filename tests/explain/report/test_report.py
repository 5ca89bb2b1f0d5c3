import re
import signal
import sys
from pathlib import Path
from string import Formatter

import pytest
from hypothesis import given, settings
from markdown_it import MarkdownIt

import cpsolve
from cpsolve import Array, Bool, Int, OneOf, Puzzle
from cpsolve._core.run import Run
from cpsolve._explain.graph import phrases as graph_phrases
from cpsolve._explain.report import classics, phrases, study
from cpsolve._solve.driver import Driver
from cpsolve._solve.invariant_search import InvariantSearch
from cpsolve._solve.problems import task_problem
from cpsolve._wording.invariants_zh import reason_in
from tests.crosscheck import puzzles
from tests.explain.report.reading import HOSTILE, Page, hostile_puzzle, svg_groups

# All states, illegal, reachable and edges.
CLASSICS = {
    "water-jug": (216, 0, 16, 58),
    "wolf-goat-cabbage": (16, 6, 10, 20),
    "matches": (8, 0, 4, 8),
    "switches": (8, 0, 8, 24),
    "missionaries": (32, 12, 16, 34),
    "coins": (8, 0, 8, 24),
    "hanoi": (9, 0, 9, 24),
}

DOMAIN = """(define (domain hall) (:predicates (at ?x) (door ?x ?y) (lit))
  (:action go :parameters (?x ?y) :precondition (and (at ?x) (door ?x ?y) (lit))
    :effect (and (at ?y) (not (at ?x))))
  (:action light :parameters () :precondition (not (lit)) :effect (lit)))"""
PROBLEM = """(define (problem walk) (:domain hall) (:objects a b c)
  (:init (at a) (door a b) (door b c)) (:goal (at c)))"""


@pytest.fixture
def report(cli):
    def write(line, code=0):
        outcome = cli(f"report {line} --output r.html")
        assert outcome.code == code, outcome.err
        return Page(Path("r.html").read_text(encoding="utf-8"))

    return write


def rendered(markdown):
    return Page(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown))


def marked(page, mark):
    return {
        re.sub(r"\D", "", row["State"]) for row in page.rows("states") if mark in row["Remarks"]
    }


@pytest.mark.parametrize("name", CLASSICS)
def test_the_classics_have_their_published_figures(report, name):
    total, illegal, reachable, edges = CLASSICS[name]
    page = report(name)
    assert f"States in all: {total}." in page.text
    assert len(marked(page, "illegal")) == illegal
    assert sum(bool(row["Distance"]) for row in page.rows("states")) == reachable
    assert (
        f"Reachable states: {reachable}. Legal moves between them (directed edges): {edges}."
        in page.text
    )
    assert re.findall(r"(\d)\. (?:List|Strike|Tabulate|Draw|Read) ", page.text) == list("12345")


@pytest.mark.parametrize("name", CLASSICS)
def test_the_classics_in_chinese_keep_no_english_sentence(report, name):
    page = report(f"{name} --lang zh")
    assert f"共有 {CLASSICS[name][0]} 个状态" in page.text
    assert classics.STATEMENTS[name] in page.text
    assert not re.search(r"\b(the|is|on|and|of|no) [a-z]{3}", page.text.replace("on off", ""))


def test_wolf_goat_cabbage(report):
    page = report("wolf-goat-cabbage --all-optimal")
    assert marked(page, "illegal: the wolf eats the goat") == {"0110", "0111", "1000", "1001"}
    assert marked(page, "illegal: the goat eats the cabbage") == {"0011", "0111", "1000", "1100"}
    assert (marked(page, "start"), marked(page, "goal")) == ({"1111"}, {"0000"})
    sharpened = {row["Operator"]: row["Sharpened precondition"] for row in page.rows("operators")}
    assert len(sharpened) == 8
    assert (
        sharpened["alone->"]
        == "hunter = 1, wolf ≠ goat, goat ≠ cabbage applies in (1,0,1,0) (1,1,0,1)"
    )
    assert (
        sharpened["wolf->"] == "hunter = 1, wolf = 1, goat ≠ cabbage applies in (1,1,0,1) (1,1,1,0)"
    )
    assert "An optimal plan takes 7 moves. In all, 2 plans" in page.text
    assert len(page.rows("steps")) == 2 * 8


def test_missionaries(report):
    page = report("missionaries --count")
    assert marked(page, "impossible") == {"330", "001"}
    assert marked(page, "unreachable") == {"030", "301"}
    assert len(page.rows("operators")) == 10
    assert "11 moves. In all, 4 plans" in page.text


def test_water_jug(report):
    page = report("water-jug --all")
    assert "0 illegal and 192 impossible leaves 24 legal" in page.text
    assert "no water is lost" in page.rows("struck")[0]["Rule"]
    assert page.rows("operators")[0]["Precondition"] == "jug[0] > 0, jug[1] < 5"
    counts = {int(row["Moves"]): int(row["Plans"]) for row in page.rows("sizes")}
    assert counts == dict(zip(range(7, 16), [1, 1, 2, 2, 3, 2, 1, 2, 2], strict=True))
    assert len(page.rows("plans")) == 16
    assert "In all, 6 plans" in report("water-jug --all --horizon 10").text


@pytest.mark.parametrize(("name", "counts"), [("switches", "70"), ("coins", "07")])
def test_exactly_three(report, name, counts):
    page = report(f"{name} --exactly 3 --all")
    assert page.tables["endings"][1:] == [["(0,0,0)", counts[0]], ["(1,1,1)", counts[1]]]
    assert len(page.rows("plans")) == 7


def test_an_absence_at_some_lengths_never_reads_as_unsolvable(report):
    for line, verdict in {
        "water-jug --horizon 6": "There is no plan within 6 moves.",
        "switches --goal 111 --exactly 3": "No plan has exactly 3 moves.",
        "coins --exactly 3 --horizon 2": "No such plan fits within 2 moves.",
    }.items():
        text = report(line).text
        assert verdict in text
        assert "no solution" not in text
        assert "Thick lines" not in text


def test_an_unsolvable_puzzle_gives_its_reason(report):
    page = report("matches")
    assert marked(page, "dead end") == {"000", "011", "101", "110"}
    assert cpsolve.solve(cpsolve.load("matches"), engine="auto").reason in page.text
    chinese = report("matches --size 5 --lang zh").text
    assert "奇偶性。初始状态下它是 0（偶数），而目标状态下它是 5（奇数）" in chinese


@pytest.mark.parametrize("engine", ["auto", "cpsat", "search", "dfs", "constraint"])
def test_each_engines_reason_has_its_chinese(report, engine):
    text = report(f"missionaries --missionaries 4 --lang zh --engine {engine}").text
    assert re.search(r"原因：[^a-z]+。", text)


def test_a_hint_starts_where_its_moves_lead(report):
    page = report("water-jug --after 2->1")
    assert marked(page, "start") == {"053"}
    assert "An optimal plan takes 6 moves." in page.text


def test_a_large_space_is_summarised(report):
    page = report("hanoi --disks 10")
    assert f"States in all: {3**10:,}." in page.text
    assert (
        f"Reachable states: {3**10:,}. Legal moves between them (directed edges): {3**11 - 3:,}."
        in page.text
    )
    assert f"takes {2**10 - 1:,} moves" in page.text
    for part in ("the list of them", "the state table", "most of the graph", "the steps after"):
        assert f"Left out: {part}" in page.text


def test_a_wide_field_with_few_reachable_states():
    p = Puzzle("doubling", n=Int(0, 10**9))
    p.start(n=1)
    p.goal(n=1024)
    p.forbid("too large", lambda s: s.n > 5000)

    @p.move()
    def double(s):
        s.n *= 2

    page = Page(cpsolve.report(p).to_html())
    assert [row["State"] for row in page.rows("states")] == [f"({2**k})" for k in range(13)]
    assert marked(page, "dead end") == {"2048", "4096"}
    assert "n ≤ 2500" in page.rows("operators")[0]["Sharpened precondition"]


def test_a_puzzle_without_moves():
    p = Puzzle("still", on=Bool())
    p.start(on=True)
    p.goal(on=True)
    assert "An optimal plan takes 0 moves." in Page(cpsolve.report(p).to_html()).text


def test_a_planning_task_speaks_in_atoms(report):
    Path("d.pddl").write_text(DOMAIN)
    Path("p.pddl").write_text(PROBLEM)
    page = report("d.pddl p.pddl")
    before = {
        row["Operator"]: set(row["Precondition"].split(", ")) for row in page.rows("operators")
    }
    assert (before["go a b"], before["light"]) == ({"at(a)", "lit"}, {"¬lit"})
    assert [row["Operator"] for row in page.rows("steps")] == ["", "light", "go a b", "go b c"]
    assert page.rows("steps")[0]["State"] == "{at(a)}"


def test_a_limit_leaves_a_report_that_claims_no_answer(report):
    text = report("hanoi --disks 7 --engine dfs --time-limit 0.5", code=12).text
    assert "The answer is unknown." in text
    assert "the time limit of 0.5 s was reached" in text


def test_an_endless_listing_is_cut_and_says_so(report, monkeypatch):
    monkeypatch.setattr(study, "MAX_LISTED_PLANS", 150)
    page = report("hanoi --disks 3 --all", code=12)
    assert "Plans found: 150; there may be more." in page.text
    assert len(page.rows("plans")) == 100


def test_without_the_extra_it_says_how_to_get_the_picture(report, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    page = report("hanoi")
    assert 'pip install ".[draw]"' in page.text
    assert "An optimal plan takes 3 moves." in page.text


def test_the_page_refers_to_no_other_file(report):
    assert not [a for _, a in report("hanoi").tags if {"src", "href", "xlink:href"} & a.keys()]
    assert not re.search(r"url\(|@import", Path("r.html").read_text())


def test_the_description_is_never_that_of_other_parameters(report):
    assert "Share the water evenly" in report("water-jug").text
    assert "Share the water" not in report("water-jug --target 1").text
    assert (
        "Measure a litre." in report("water-jug --target 1 --description 'Measure a litre.'").text
    )


def test_markdown_has_the_same_tables(cli):
    assert cli("report missionaries --output r.md --json").json["status"] == "optimal"
    markdown = Path("r.md").read_text(encoding="utf-8")
    rows = rendered(markdown).tables[""]
    assert ["(0,3,0)", "", "unreachable"] in rows
    assert ["11", "(0,0,0)"] in [row[::2] for row in rows]
    assert markdown.count("<-->") == 34 // 2


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("text", HOSTILE)
def test_hostile_names_stay_text(text, lang):
    made = cpsolve.report(hostile_puzzle(text), lang=lang, description=text)
    plain = cpsolve.report(hostile_puzzle("x" * len(text)), lang=lang, description="x")
    for read in (
        lambda r: Page(r.to_html()),
        lambda r: rendered(r.to_markdown()),
        lambda r: Page(r.result._repr_html_()),
    ):
        page, harmless = read(made), read(plain)
        assert [tag for tag, _ in page.tags] == [tag for tag, _ in harmless.tags]
        assert any(text in row for rows in page.tables.values() for row in rows)


@pytest.mark.parametrize("start", ["# a", "- a", "12. a", "> a", "[a]: b", "<div>", "---", "    a"])
def test_a_description_starts_no_markdown_block(start):
    page = rendered(cpsolve.report(cpsolve.load("coins"), description=start).to_markdown())
    assert [tag for tag, _ in page.tags[:4]] == ["h1", "p", "p", "ul"]
    assert start.strip() in page.text


@settings(max_examples=15)
@given(puzzles())
def test_any_puzzle_gets_a_report(sample):
    made = cpsolve.report(sample.problem, engine="search")
    assert (made.result.status == "unsolvable") == (not sample.graph.goals)
    assert f"Reachable states: {len(sample.graph.depth):,}." in Page(made.to_html()).text


def test_the_languages_take_the_same_values():
    found = [*vars(phrases).values(), *vars(graph_phrases).values()]
    for phrase in (item for item in found if isinstance(item, graph_phrases.Phrase)):
        english, chinese = (
            {part[1] for part in Formatter().parse(text)} - {None} for text in phrase
        )
        assert english == chinese


@pytest.mark.parametrize(
    ("flags", "remedy"), [("--output r.pdf", ".html"), ("--output r.md --lang fr", "zh")]
)
def test_wrong_calls(cli, flags, remedy):
    outcome = cli(f"report hanoi {flags}")
    assert outcome.code == 2
    assert remedy in outcome.err
    assert not list(Path().iterdir())


def test_jupyter_shows_results_plans_and_reports():
    puzzle = cpsolve.load("water-jug")
    result = cpsolve.solve(puzzle, all=True, engine="search")
    assert "count 16" in Page(result._repr_html_()).text
    assert "6 more" in Page(result._repr_html_()).text
    rows = Page(result.plans[0]._repr_html_()).tables[""]
    assert (len(rows), rows[-1][2]) == (1 + 8, "jug=[0, 4, 4]")
    made = cpsolve.report(puzzle)
    ((tag, attributes),) = Page(made._repr_html_()).tags
    assert (tag, attributes["srcdoc"]) == ("iframe", made.to_html())


def test_the_tables_call_states_what_the_picture_calls_them():
    """Here the table holds all 128 states, but the picture only some, numbered afresh."""
    long = ["a" * 50, "b" * 50]
    p = Puzzle("long names", word=Array([OneOf(*long)] * 7))
    p.start(word=[long[0]] * 7)
    p.goal(word=[long[1]] * 7)

    @p.move(range(7))
    def change(s, place):
        s.word[place] = long[1]

    html = cpsolve.report(p).to_html()
    nodes = svg_groups(re.search("<svg.*</svg>", html, re.S)[0], "node")
    drawn = {name: re.findall("a+|b+", node.find("{*}title").text) for name, node in nodes.items()}
    for table in ("states", "steps"):
        named = [row for row in Page(html).rows(table) if row["Name"]]
        assert len(named) >= 8
        assert all(drawn[row["Name"]] == re.findall("a+|b+", row["State"]) for row in named)


def test_ctrl_c_keeps_the_plans_found(report, monkeypatch):
    list_plans = Driver.plans

    def interrupted_after_two(driver):
        for plan in list_plans(driver):
            yield plan
            if driver.found == 2:
                signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(Driver, "plans", interrupted_after_two)
    assert "Plans found: 2; there may be more." in report("water-jug --all", code=130).text


@pytest.mark.parametrize(
    ("steps", "goal", "chinese"),
    [
        ((3, -3), 12, "除以 3 的余数。初始状态下它是 10（余 1），而目标状态下它是 12（余 0）"),
        ((1,), 4, "任何操作都不会使“n”减小。初始状态下它是 10，而目标状态下它是 4"),
    ],
)
def test_each_kind_of_sum_has_its_chinese(steps, goal, chinese):
    p = Puzzle("counter", n=Int(0, 10**9))
    p.start(n=10)
    p.goal(n=goal)

    @p.move(steps)
    def add(s, step):
        s.n += step

    invariants = InvariantSearch(task_problem(p, Run()).task, Run())
    invariants.work(30)
    assert chinese in reason_in("zh", invariants.reason(), invariants.statements)
