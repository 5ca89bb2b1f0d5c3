import json
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, settings

import cpsolve
from cpsolve import CpsolveError, Data, Int, List, OneOf, Puzzle, Set, require
from cpsolve._core.outcomes import NoTask, Obstacle
from cpsolve._core.run import Run
from cpsolve._solve.problems import problem_of, task_problem
from cpsolve._task.problem import Problem
from tests.analysis.riddles import RIDDLES
from tests.crosscheck import puzzles

STORED = Path(__file__).parent / "certificates"
FOUR = "missionaries --missionaries 4 --cannibals 4 --boat-rule"
MODELS = {
    "matches-v1.json": "matches",
    "missionaries-v1.json": FOUR,
    "tiles-v1.json": "sliding-tiles --board '2 1/3 0'",
    "jugs-v1.json": "water-jug --capacities 6,3 --tap --target 4",
}


@pytest.mark.parametrize(("name", "model"), MODELS.items())
def test_certificates_of_version_1_stay_valid(cli, name, model):
    outcome = cli(f"verify {model} --certificate", STORED / name)
    assert outcome.code == 0
    assert outcome.out.startswith("Verified")


@pytest.mark.parametrize("engine", ["cpsat", "search"])
@pytest.mark.parametrize(("model", "kind"), [("matches", "invariant"), (FOUR, "closed-set")])
def test_solve_writes_what_verify_accepts(cli, engine, model, kind):
    assert cli(f"{model} --engine {engine} --certificate proof.json").code == 10
    verdict = cli(f"verify {model} --certificate proof.json --json").json
    assert (verdict["valid"], verdict["kind"]) == (True, kind)


@pytest.mark.long
@pytest.mark.parametrize("riddle", RIDDLES)
def test_a_proof_holds_for_its_puzzle_and_not_for_the_solvable_twin(riddle, tmp_path):
    path = tmp_path / "proof.json"
    result = cpsolve.solve(riddle(False), engine="search", time_limit=60, certificate=path)
    assert result.status == "unsolvable"
    assert cpsolve.verify(riddle(False), path)
    assert not cpsolve.verify(riddle(True), path)


def test_a_large_closed_set_comes_from_the_compiled_search(tmp_path):
    p = Puzzle("wall", x=Int(0, 5000))
    p.start(x=0)
    p.goal(x=5000)
    p.forbid("wall", lambda s: s.x == 3000)

    @p.move([-1, 1])
    def step(s, by):
        s.x += by

    cpsolve.solve(p, engine="search", certificate=tmp_path / "proof.json")
    assert cpsolve.verify(p, tmp_path / "proof.json").reason.startswith("the set of 3,000 states")


@pytest.mark.parametrize("flags", ["water-jug", "matches --horizon 2", "matches --exactly 3"])
def test_only_unsolvable_writes_one(cli, flags):
    Path("proof.json").write_text("mine")
    assert cli(f"{flags} --engine search --certificate proof.json").code in (0, 11)
    assert Path("proof.json").read_text() == "mine"


@settings(max_examples=15)
@given(puzzles())
def test_a_generated_puzzle_gets_a_certificate_just_if_it_is_unsolvable(tmp_path_factory, sample):
    path = tmp_path_factory.mktemp("generated") / "proof.json"
    cpsolve.solve(sample.problem, engine="search", certificate=path)
    assert path.exists() == (not sample.graph.goals)
    assert not path.exists() or cpsolve.verify(sample.puzzle, path)


def alterations(value):
    """The value with one thing changed or taken out, in every way."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            if key not in ("format", "version"):
                without = value.copy()
                del without[key]
                yield without
                for other in alterations(value[key]):
                    changed = value.copy()
                    changed[key] = other
                    yield changed
    else:
        yield from [value + 1] if isinstance(value, int) else []
        yield from ("other", [[]], 0.5)


@pytest.mark.parametrize("name", ["matches-v1.json", "missionaries-v1.json", "tiles-v1.json"])
def test_every_tampering_is_rejected(cli, name):
    for document in alterations(json.loads((STORED / name).read_text())):
        Path("forged.json").write_text(json.dumps(document))
        outcome = cli(f"verify {MODELS[name]} --certificate forged.json")
        assert outcome.code == 3, document


@pytest.mark.parametrize(
    ("name", "model", "words"),
    [
        ("matches-v1.json", "matches --size 4", "the move turn(3,4) changes the sum"),
        ("matches-v1.json", "hanoi", "the model has no variable 'match[0]'"),
        ("tiles-v1.json", "sliding-tiles --board '2 1/3 0' --goal '1 3/2 0'", "can be reached"),
        ("jugs-v1.json", "water-jug --capacities 6,4 --tap --target 4", "raises the sum"),
        ("missionaries-v1.json", FOUR + " --boat 3", "leads out of the set"),
        ("missionaries-v1.json", "hanoi", "its variables are not the model's"),
    ],
)
def test_a_proof_for_another_model_is_rejected(cli, name, model, words):
    outcome = cli(f"verify {model} --certificate", STORED / name)
    assert outcome.code == 3
    assert words in outcome.out


def one_way_street():
    p = Puzzle("街", 位置=OneOf("家", '<b>"\\', "店"))
    p.start(位置="家")
    p.goal(位置="店")

    @p.move(['<b>"\\', "店"], label="{0}")
    def go(s, place):
        require(s.位置 == "家")
        s.位置 = place

    return p


def test_a_proof_after_some_moves_is_no_proof_for_the_start(tmp_path):
    path, puzzle = tmp_path / "proof.json", one_way_street()
    assert cpsolve.solve(puzzle, after='<b>"\\', certificate=path).status == "unsolvable"
    assert cpsolve.verify(puzzle, path, after='<b>"\\')
    assert not cpsolve.verify(puzzle, path)


def test_a_closed_set_is_checked_without_tracing(monkeypatch):
    monkeypatch.delattr(Problem, "build_task")
    puzzle = cpsolve.load("missionaries", missionaries=4, cannibals=4, boat_rule=True)
    assert cpsolve.verify(puzzle, STORED / "missionaries-v1.json")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "nor JSON"),
        ("[" * 100_000, "nor JSON"),
        ("[1]", "not a certificate"),
        ('{"format": "cpsolve-certificate", "version": 3}', "has version 3"),
    ],
    ids=["empty", "deep", "other JSON", "newer"],
)
def test_other_files_are_refused(tmp_path, text, words):
    (tmp_path / "proof.json").write_text(text)
    with pytest.raises(CpsolveError, match=words):
        cpsolve.verify(cpsolve.load("matches"), tmp_path / "proof.json")


def walker(leap):
    """Steps keep x + y even, but for a leap that is open at one point, far from the start."""
    p = Puzzle("walker", x=Int(0, 10**6), y=Int(0, 10**6))
    p.start(x=0, y=0)
    p.goal(x=1, y=0)

    @p.move([(1, 1), (1, -1), (-1, 1), (-1, -1)])
    def step(s, right, up):
        s.x, s.y = s.x + right, s.y + up

    @p.move()
    def jump(s):
        require(s.x == 654_321 and s.y == 123_457)
        s.x += leap

    return p


def test_a_witness_exposes_a_wrong_trace(tmp_path):
    path = tmp_path / "proof.json"
    assert cpsolve.solve(walker(2), certificate=path, time_limit=60).status == "unsolvable"
    assert cpsolve.verify(walker(2), path)
    mistraced = problem_of(walker(1), Run())
    mistraced._task = task_problem(walker(2), Run()).task
    assert cpsolve.verify(mistraced, path).reason.startswith("the move jump changes the sum")


@pytest.mark.parametrize(("goal", "is_valid"), [("2 1/3 0", False), ("1 2/3 0", True)])
def test_an_invariant_is_checked_where_the_model_has_no_task(goal, is_valid):
    problem = problem_of(cpsolve.load("sliding-tiles", board="2 1/3 0", goal=goal), Run())
    problem.drop_task(NoTask(Obstacle.TOO_SLOW))
    verdict = cpsolve.verify(problem, STORED / "tiles-v1.json")
    assert verdict.valid == is_valid
    assert ("all 12 reachable states" in verdict.reason) == is_valid


@dataclass
class Purse:
    coins: set
    share: Fraction
    note: str = field(compare=False)


def with_data(most):
    p = Puzzle("purse", purse=Data())
    p.start(purse=Purse(set(), Fraction(1), "new"))
    p.goal(lambda s: len(s.purse.coins) == 3)

    @p.move(["a", "b", "c"])
    def add(s, coin):
        require(coin not in s.purse.coins and len(s.purse.coins) < most)
        s.purse = Purse(s.purse.coins | {coin}, s.purse.share / 3, coin)

    return p


def with_successors(most):
    def successors(word):
        return [(letter, (*word, letter)) for letter in "ab" if len(word) < most]

    return Puzzle.from_successors((), successors, lambda word: len(word) == 3)


def with_collections(most):
    places = OneOf(None, (0, 1), (1, 0))
    p = Puzzle("trail", trail=List(places, 3), seen=Set([None, (0, 1), (1, 0)]))
    p.start(trail=[], seen=[])
    p.goal(lambda s: len(s.seen) == 3)

    @p.move([(None,), ((0, 1),), ((1, 0),)])
    def visit(s, place):
        require(len(s.trail) < most)
        s.trail.append(place)
        s.seen.add(place)

    return p


@pytest.mark.parametrize("model", [with_data, with_successors, with_collections])
def test_every_kind_of_model_gets_a_certificate(model, tmp_path):
    path = tmp_path / "proof.json"
    assert cpsolve.solve(model(2), engine="search", certificate=path).status == "unsolvable"
    document = json.loads(path.read_text())
    assert document["version"] == 2
    assert cpsolve.verify(model(2), path)
    assert not cpsolve.verify(model(3), path)
    assert not cpsolve.verify(cpsolve.load("matches"), path)
    assert not cpsolve.verify(model(2), STORED / "matches-v1.json")
    if states := document.get("states"):
        for forged in (states[:-1], [*states[:-1], states[0]], [*states, {"more": 1}]):
            path.write_text(json.dumps({**document, "states": forged}))
            assert not cpsolve.verify(model(2), path)


@pytest.mark.parametrize("change", ["--without '2->0 2->1'", "--from 'match=[1, 0, 0, 0]'"])
def test_a_proof_for_a_changed_puzzle_holds_for_that_one_alone(cli, change):
    model = "water-jug" if "without" in change else "matches --size 4"
    assert cli(f"{model} {change} --engine search --certificate proof.json").code == 10
    assert cli(f"verify {model} {change} --certificate proof.json").code == 0
    assert cli(f"verify {model} --certificate proof.json").code == 3


def test_the_verdict_follows_lang(cli):
    proof = STORED / "missionaries-v1.json"
    assert cli(f"verify {FOUR} --lang zh --certificate", proof).out.startswith("验证通过：此题无解")
    assert "集合之外" in cli(f"verify {FOUR} --boat 3 --lang zh --certificate", proof).out
