import json
import re
import sys
from collections import Counter
from itertools import combinations, pairwise
from math import inf
from pathlib import Path

import networkx
import pytest
from hypothesis import assume, given, settings
from pygraphviz import AGraph

import cpsolve
from cpsolve import Int, Puzzle
from cpsolve._core.question import Question, Scope
from cpsolve._core.run import Run
from cpsolve._explain.graph.layout import lay_out
from cpsolve._explain.graph.picture import compose
from cpsolve._explain.graph.space import explore
from cpsolve._model.rules import PuzzleRules
from tests.crosscheck import puzzles
from tests.crosscheck.reference import TooLarge, answer
from tests.explain.report.reading import HOSTILE, hostile_puzzle, svg_groups, svg_texts

CLASSICS = {
    "water-jug": (16, 58),
    "wolf-goat-cabbage": (10, 20),
    "matches": (4, 8),
    "switches": (8, 24),
    "missionaries": (16, 34),
    "coins": (8, 24),
    "hanoi": (9, 24),
}


def picture_of(name, **parameters):
    return compose(explore(PuzzleRules(cpsolve.load(name, **parameters)), 250, Run()), "en")


@pytest.mark.parametrize("name", CLASSICS)
def test_the_classics_have_their_published_sizes(cli, name):
    outcome = cli(f"graph {name} --output g.graphml --json")
    graph = networkx.read_graphml("g.graphml")
    assert (len(graph), graph.number_of_edges()) == CLASSICS[name]
    assert (outcome.json["states"], outcome.json["edges"]) == CLASSICS[name]
    assert (outcome.code, outcome.json["complete"]) == (0, True)


@settings(max_examples=60)
@given(puzzles())
def test_facts_agree_with_brute_force(sample):
    truth, rules = sample.graph, sample.rules
    graph = cpsolve.graph(sample.puzzle).to_networkx()
    by_text = {repr(rules.describe(state)): state for state in truth.depth}
    states = {node: by_text[repr(fields)] for node, fields in graph.nodes(data="state")}
    left = truth.cheapest_costs()
    assert len(graph) == len(truth.depth)
    for node, facts in graph.nodes(data=True):
        state = states[node]
        assert facts["distance"] == truth.depth[state]
        assert (facts["start"], facts["goal"]) == (state in rules.starts, state in truth.goals)
        assert facts["dead_end"] == (left[state] == inf)
        edges = [(label, states[to]) for _, to, label in graph.out_edges(node, data="label")]
        assert sorted(edges) == sorted((rules.labels[m], to) for m, to in truth.edges[state])


@settings(max_examples=50)
@given(puzzles())
def test_the_optimal_edges_are_those_of_the_oracles_optimal_plans(sample):
    assume(sample.graph.goals)
    try:
        answer(sample.graph, Question(Scope.OPTIMAL), 300)
    except TooLarge:
        assume(False)
    plans = cpsolve.plans(sample.puzzle, all_optimal=True, engine="dfs")
    taken = {(repr(s), move) for p in plans for s, move in zip(p.states, p.moves, strict=False)}
    graph = cpsolve.graph(sample.puzzle).to_networkx()
    marked = [(node, facts) for node, _, facts in graph.edges(data=True) if facts["optimal"]]
    assert {(repr(graph.nodes[node]["state"]), facts["label"]) for node, facts in marked} == taken


def test_a_free_detour_that_no_plan_can_take_is_not_optimal():
    p = Puzzle("detour", at=Int(0, 2))
    p.start(at=0)
    p.goal(at=2)

    @p.move([(0, 1), (1, 0), (0, 2)], cost=lambda source, target: int(target == 2))
    def go(s, source, target):
        cpsolve.require(s.at == source)
        s.at = target

    edges = cpsolve.graph(p).to_networkx().edges(data=True)
    assert [facts["label"] for *_, facts in edges if facts["optimal"]] == ["go(0,2)"]


@settings(max_examples=25)
@given(puzzles())
def test_any_picture_has_layers_that_do_not_overlap(sample):
    space = explore(sample.rules, 40, Run())
    picture = compose(space, "en")
    boxes = lay_out(picture).boxes
    joined = {frozenset((arc.source, arc.target)) for arc in space.arcs}
    assert Counter(frozenset(link[:2]) for link in picture.links) == Counter(joined)
    for (first, a), (second, b) in combinations(zip(picture.nodes, boxes, strict=True), 2):
        assert a.overlap(b) == 0
        assert (a.centre.imag > b.centre.imag + 1) == (first.depth < second.depth)


@pytest.mark.parametrize(
    ("name", "parameters"),
    [("water-jug", {}), ("wolf-goat-cabbage", {}), ("missionaries", {}), ("hanoi", {"disks": 3})],
)
def test_no_lines_cross_in_the_planar_classics(name, parameters):
    def side(a, b, point):
        return ((point - a) / (b - a)).imag > 0

    curves = [stroke.curve for stroke in lay_out(picture_of(name, **parameters)).strokes.values()]
    paths = [list(pairwise(curve.at(step / 8) for step in range(9))) for curve in curves]
    for first, second in combinations(paths, 2):
        for (a, b), (c, d) in ((x, y) for x in first for y in second):
            is_near = abs(a - c) < abs(a - b) + abs(c - d)
            assert not (
                is_near and side(a, b, c) != side(a, b, d) and side(c, d, a) != side(c, d, b)
            )


def test_the_jug_picture_gives_each_of_its_58_moves():
    texts = svg_texts(cpsolve.graph(cpsolve.load("water-jug"))._repr_svg_())
    assert len(re.findall(r"\d->\d", " ".join(texts))) == 58


def test_a_move_and_its_inverse_share_an_edge_and_optimal_ones_stand_out(cli):
    cli("graph hanoi --output g.svg")
    edges = svg_groups(Path("g.svg").read_text(), "edge").values()
    assert len(edges) == 24 // 2
    assert sum(edge.find("{*}path").get("stroke-width") is not None for edge in edges) == 3


def test_costs_are_shown(cli):
    cli("graph bridge --times 1,7 --output g.svg")
    assert "↓ A+B-> [7]" in svg_texts(Path("g.svg").read_text())


def test_dot_holds_the_whole_graph_and_can_be_laid_out_afresh(cli):
    cli("graph water-jug --output g.dot")
    source = re.sub("layout=nop2.*", "", Path("g.dot").read_text())
    graph = AGraph(string=source)
    assert len(graph) == 16
    assert sum(2 if edge.attr["dir"] == "both" else 1 for edge in graph.edges()) == 58
    graph.layout("dot")
    assert len({node.attr["pos"].split(",")[1] for node in graph}) == 8  # distances 0 to 7


def test_png_and_chinese(cli):
    assert cli("graph coins --output g.PNG").code == 0
    assert Path("g.PNG").read_bytes().startswith(b"\x89PNG")
    cli("graph coins --lang ZH-cn --output g.svg")
    assert "粗线：最优解。" in svg_texts(Path("g.svg").read_text())


def test_only_pictures_need_the_extra(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    monkeypatch.setitem(sys.modules, "networkx", None)
    for name in ("g.dot", "g.graphml", "g.mmd"):
        assert cli("graph hanoi --output", name).code == 0
        assert "S8" in Path(name).read_text()
    Path("g.svg").write_text("old")
    outcome = cli("graph hanoi --output g.svg")
    assert (outcome.code, Path("g.svg").read_text()) == (2, "old")
    assert ".[draw]" in outcome.err
    graph = cpsolve.graph(cpsolve.load("hanoi"))
    assert graph._repr_svg_() is None
    assert ".[draw]" in repr(graph)
    with pytest.raises(cpsolve.CpsolveError, match="pip install networkx"):
        graph.to_networkx()


def test_a_large_graph_is_drawn_as_a_plan_and_says_so(cli):
    outcome = cli("graph hanoi --disks 6 --output g.svg --json")
    svg = Path("g.svg").read_text()
    assert outcome.json["complete"] is False
    assert "only a part" in outcome.err
    assert f"Only {outcome.json['states']} of the reachable states are shown." in svg_texts(svg)
    assert "(3,3,3,3,3,3)" in svg_texts(svg)


def test_part_of_a_graph_claims_nothing_that_needs_the_whole():
    graph = cpsolve.graph(cpsolve.load("hanoi", disks=3), max_states=5).to_networkx()
    assert (len(graph), graph.graph["complete"]) == (5, False)
    assert not networkx.get_node_attributes(graph, "dead_end")
    assert not networkx.get_edge_attributes(graph, "optimal")


def test_python_warns_when_the_default_size_cuts_a_graph(tmp_path):
    with pytest.warns(UserWarning, match="max_states"):
        cpsolve.graph(cpsolve.load("hanoi", disks=6), tmp_path / "g.mmd")


@pytest.mark.parametrize(
    ("flags", "remedy"),
    [
        ("--output g.pdf", ".graphml"),
        ("--output missing/g.dot", "cannot write"),
        ("--output g.svg --max-states 0", "1 or more"),
        ("--output g.svg --max-states 99999", "lower --max-states"),
        ("--output g.svg --lang fr", "zh"),
        ("", "--output"),
    ],
)
def test_wrong_calls(cli, flags, remedy):
    outcome = cli(f"graph hanoi {flags}")
    assert outcome.code == 2
    assert remedy in outcome.err


@pytest.mark.parametrize("text", HOSTILE)
def test_hostile_names_stay_text(tmp_path, text):
    graph = cpsolve.graph(hostile_puzzle(text))
    files = {kind: tmp_path / f"g.{kind}" for kind in ("svg", "dot", "graphml", "mmd", "png")}
    for path in files.values():
        graph.save(path)
    for svg in (
        files["svg"].read_text(),
        AGraph(str(files["dot"])).draw(format="svg", prog="nop2"),
    ):
        assert svg_texts(svg).count(text) >= 3  # the title and two moves
        assert b"<script" not in (svg.encode() if isinstance(svg, str) else svg)
    read = networkx.read_graphml(files["graphml"])
    assert read.graph["name"] == read.edges["S0", "S1"]["label"] == text
    assert json.loads(read.nodes["S1"]["state"])[f"f {text}"] == text
    (label,) = re.findall(r'^  S0 -->\|"([^"<>|`\[\]\\&]*)"\| S1$', files["mmd"].read_text(), re.M)
    assert re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label) == text


def test_control_characters_leave_xml_well_formed(tmp_path):
    graph = cpsolve.graph(hostile_puzzle("a\x00b\x1b[31m\ud800"), tmp_path / "g.graphml")
    assert networkx.read_graphml(tmp_path / "g.graphml").graph["name"] == "a�b�[31m�"
    assert "a�b�[31m�" in svg_texts(graph._repr_svg_())


def test_the_readmes_graph_is_what_the_command_draws(cli):
    """To renew it: cpsolve graph water-jug --output docs/water-jug.svg"""
    cli("graph water-jug --output new.svg")
    new = Path("new.svg").read_text(encoding="utf-8")
    kept = (Path(__file__).parents[2] / "docs" / "water-jug.svg").read_text(encoding="utf-8")
    # Positions depend on the fonts installed, so only what is drawn is compared.
    assert svg_texts(new) == svg_texts(kept)
    assert svg_groups(new, "edge").keys() == svg_groups(kept, "edge").keys()
