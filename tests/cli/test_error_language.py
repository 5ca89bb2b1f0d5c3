"""Errors follow --lang."""

import ast
import pickle
from pathlib import Path
from string import Formatter

import cpsolve
from cpsolve._wording.errors import CHINESE, error_text

BROKEN = """
from cpsolve import Int, Puzzle

def puzzle():
    p = Puzzle("broken", x=Int(0, 3))
    p.start(x=0)
    p.goal(x=3)

    @p.move()
    def step(s):
        s.x += {0: 1}[s.x]

    return p
"""


def test_each_translated_template_is_still_in_the_code():
    sources = [p for p in Path(cpsolve.__file__).parent.rglob("*.py") if "_wording" not in p.parts]
    nodes = (node for path in sources for node in ast.walk(ast.parse(path.read_bytes())))
    assert CHINESE.keys() - {n.value for n in nodes if isinstance(n, ast.Constant)} == set()


def test_each_translation_has_the_values_of_its_template():
    def names(template):
        return {name for _, name, _, _ in Formatter().parse(template)} - {None}

    assert [text for text, chinese in CHINESE.items() if names(text) != names(chinese)] == []


def test_a_rule_that_raises(cli, tmp_path):
    (tmp_path / "broken.py").write_text(BROKEN)
    done = cli("broken.py --lang zh --json")
    assert done.code == 2 and "broken.py:11: " in done.err
    assert "抛出了 KeyError: 1" in done.json["error"]


def test_an_error_from_a_worker_keeps_its_values():
    error = cpsolve.ModelError("the model raised {error}", "m.py:1", error="KeyError: {}")
    back = pickle.loads(pickle.dumps(error))
    assert str(back) == "m.py:1: the model raised KeyError: {}"
    assert error_text(back, "zh") == "m.py:1: 模型抛出了 KeyError: {}"
