import subprocess
import sys
import tempfile
import time
from signal import SIGINT

import psutil
import pytest

import cpsolve
from cpsolve import CpsolveError
from cpsolve._core.run import Run
from cpsolve._engines.registry import ENGINES
from cpsolve._formats.pddl import translator
from tests.formats.samples import FEATURES, TOLLS, WALK, task

pytest.importorskip("fast_downward.translate")

# 60^5 ground actions: no machine finishes this.
ENDLESS = task(
    """(:predicates (p ?a ?b ?c ?d ?e) (done))
    (:action go :parameters (?a ?b ?c ?d ?e) :effect (and (p ?a ?b ?c ?d ?e) (done)))""",
    f"(:objects {' '.join(f'o{n}' for n in range(60))}) (:init) (:goal (done))",
)


def compiled(sample, folder):
    return cpsolve.load(*sample.write(folder)).compile(Run())


@pytest.mark.parametrize("feature", FEATURES)
def test_each_feature_on_every_engine(feature, tmp_path):
    sample = FEATURES[feature]
    problem = compiled(sample, tmp_path)
    for engine in ENGINES:
        result = cpsolve.solve(problem, engine=engine)
        status = "unsolvable" if sample.cost is None else "optimal"
        assert (result.status, result.cost) == (status, sample.cost), engine
        assert cpsolve.count(problem, engine=engine).count == sample.optimal, engine
        assert cpsolve.count(problem, all=True, engine=engine).count == sample.loop_free, engine
    assert sorted(path.name for path in tmp_path.iterdir()) == ["domain.pddl", "problem.pddl"]


def test_a_task_with_a_constant_goal_keeps_its_actions(tmp_path):
    always = compiled(FEATURES["a goal that always holds"], tmp_path)
    assert cpsolve.count(always, exactly=2, engine="dfs").count == 3  # a-b-c, a-b-d and a-c-d
    never = compiled(FEATURES["a goal that never holds"], tmp_path)
    assert never.rules.labels == always.rules.labels


@pytest.mark.parametrize("effect", ["()", "(and)", "(increase (total-cost) 1)"])
def test_an_action_with_no_effect_counts_where_states_may_repeat(effect, tmp_path):
    sample = WALK.edit("(:action walk", f"(:action wait :effect {effect}) (:action walk")
    # Two ways of two steps with a wait in one of three places, and a-b-c-d.
    assert cpsolve.count(compiled(sample, tmp_path), exactly=3, engine="dfs").count == 7


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r").replace("\r", " ; note\r"),
        str.upper,
        lambda text: f"; 河内塔 (\n{text}；结束",
        lambda text: f"; Malmö :durative-action\n{text}".encode("latin-1"),
        lambda text: text.replace("(", "（").replace(")", "）").replace(" ", "\u3000"),
    ],
    ids=["windows", "old mac", "capitals", "chinese comments", "latin-1 comments", "full width"],
)
def test_files_as_people_save_them_in_either_order(save, tmp_path):
    domain, problem = TOLLS._replace(domain=save(TOLLS.domain), problem=save(TOLLS.problem)).write(
        tmp_path
    )
    (plan,) = cpsolve.solve(cpsolve.load(problem, domain), engine="dfs").plans
    assert plan.moves == ["walk a b", "walk b c", "walk c d"]


def test_names_may_be_in_any_script(tmp_path):
    problem = compiled(TOLLS.edit("walk", "走").edit(" b", " 北京"), tmp_path)
    assert cpsolve.solve(problem, engine="dfs").plans[0].moves[0] == "走 a 北京"


@pytest.mark.parametrize(
    ("old", "new", "place", "message"),
    [
        (
            "(at ?x) (road ?x ?y))\n(:",
            "(at ?x (road ?x ?y))\n(:",
            "domain.pddl:3",
            "')' is missing",
        ),
        ("(at ?y)))", "(at ?y))", "domain.pddl:1", "')' is missing"),
        ("(road b c))", "(road b c)))", "problem.pddl:2", "one ')' too many"),
        ("(at ?y)", "(att ?y)", "domain.pddl:6", "Undefined predicate; Got: att (in action 'walk'"),
        ("(at d)", "(at e)", "problem.pddl:3", "Undefined object; Got: e"),
        ("(:domain d)", "(:domain e)", "problem.pddl", "does not match"),
        ("(?x ?y)", "(?x ?y - objet)", "domain.pddl:4", "'objet' is not declared"),
        ("(at ?y)", "((at ?y))", "domain.pddl", ""),
        ("(at d)", "((at d))", "problem.pddl", "not well-formed"),
        ("(define (problem p)", "(problem p", "problem.pddl:1", "PDDL starts with"),
        ("(at d)", "(not " * 300 + "(at d)" + ")" * 300, "problem.pddl:3", "nested more than"),
        ("(:action", "(:durative-action", "domain.pddl:4", "durative actions are not supported"),
        (":adl", ":numeric-fluents", "domain.pddl:2", "numeric fluents are not supported"),
        ("(at ?y)", "(decrease (fuel) 1)", "domain.pddl:6", "numeric fluents"),
        ("(at ?y)", "(increase (fuel) 1)", "domain.pddl:6", "numeric fluents"),
        ("(and (at ?x)", "(and (>= (fuel) 1)", "domain.pddl:5", "numeric fluents"),
        ("(at d)", "(= (fuel) 1)", "problem.pddl:3", "numeric fluents"),
        ("(at a)", "(at 10 (at a))", "problem.pddl:2", "timed initial literals"),
        ("(at d)", "(preference far (at d))", "problem.pddl:3", "preferences"),
        ("(at ?y)", "(increase (total-cost) 1)" * 2, "domain.pddl:6", "only once"),
        ("(at ?y)", "(when (at ?y) (increase (total-cost) 1))", "domain.pddl:6", "costs inside"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_names_its_file_and_its_cause(old, new, place, message, tmp_path):
    with pytest.raises(CpsolveError) as caught:
        compiled(WALK.edit(old, new), tmp_path)
    assert caught.value.place == str(tmp_path / place)
    assert message in caught.value.message


def test_a_fractional_cost_is_refused(tmp_path):
    with pytest.raises(CpsolveError, match=r"problem\.pddl.*Fractional"):
        compiled(TOLLS.edit("(toll a c) 4", "(toll a c) 4.5"), tmp_path)


def test_an_action_whose_cost_is_undefined_cannot_be_taken(tmp_path):
    problem = compiled(TOLLS.edit("(= (toll b c) 0)", ""), tmp_path)
    assert cpsolve.solve(problem, engine="dfs").cost == 7


def test_a_task_needs_a_domain_and_a_problem(tmp_path):
    domain, _ = WALK.write(tmp_path)
    for files in ([domain], [domain, domain]):
        with pytest.raises(CpsolveError, match="give a domain file and a problem file"):
            cpsolve.load(*files)


def test_a_missing_extra_gives_the_command_that_installs_it(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(translator, "find_spec", lambda name: None)
    outcome = cli("", *WALK.write(tmp_path))
    assert outcome.code == 2
    assert 'pip install ".[pddl]"' in outcome.err


@pytest.mark.parametrize("limit", [{"time_limit": 0.3}, {"memory_limit": 40}], ids=str)
def test_limits_cover_grounding_and_leave_nothing_behind(limit, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    children = psutil.Process().children()
    result = cpsolve.solve(cpsolve.load(*ENDLESS.write(tmp_path)), engine="dfs", **limit)
    assert result.status == "unknown"
    assert next(iter(limit)).replace("_", " ") in result.reason
    assert set(psutil.Process().children()) <= set(children)
    assert not any(scratch.iterdir())


def test_ctrl_c_ends_the_translator(tmp_path):
    command = [sys.executable, "-m", "cpsolve", *ENDLESS.write(tmp_path), "--time-limit", "20"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while not (children := psutil.Process(process.pid).children()):
            assert process.poll() is None
            time.sleep(0.02)
        time.sleep(0.1)
        process.send_signal(SIGINT)
        assert process.wait() == 130
    assert not any(child.is_running() for child in children)
