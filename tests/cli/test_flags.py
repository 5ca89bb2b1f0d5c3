"""Flags as people type them."""

import json
from enum import Enum
from pathlib import Path
from typing import Any, Literal

import pytest

from cpsolve._cli.values import read_value

ECHO = '''
from __future__ import annotations
import json
from pathlib import Path
from typing import Literal
from cpsolve import Int, Puzzle

def puzzle(size=3, code="010", wrap=True, tap=False, goal: tuple[int | None, ...] | None = None,
           mode: Literal["fast", "slow"] = "fast", file: Path | None = None, limit=5, version=1,
           max_states=0, 容量=(1, 2)):
    """Echo 100% of the parameters."""
    Path("given.json").write_text(json.dumps(locals(), default=repr))
    print("the model prints")
    p = Puzzle("echo", x=Int(0, 1))
    p.start(x=0)
    p.goal(x=0)
    return p
'''


@pytest.fixture
def given(cli):
    Path("echo.py").write_text(ECHO, encoding="utf-8")

    def run(line):
        done = cli(f"{line} --json")
        assert done.code == 0, done.err
        assert isinstance(done.json, dict)
        return json.loads(Path("given.json").read_text())

    return run


@pytest.mark.parametrize(
    "text",
    ["3,5,8", "3 5 8", "[3, 5, 8]", "(3,5,8,)", "3，5，8", "３、５、８", "（3，5，8）", "3;5;8"],
)
def test_lists(text):
    assert read_value(text, tuple[int, ...]) == (3, 5, 8)


class Colour(Enum):
    RED = 1


@pytest.mark.parametrize(
    ("text", "kind", "value"),
    [
        ("_,_,3", tuple[int, ...], (None, None, 3)),
        ("7", tuple[int, ...], (7,)),
        ("000,111", tuple[str, ...], ("000", "111")),
        ("['000', '111']", list[str], ["000", "111"]),
        ("1,2/3,4", tuple[tuple[int, ...], ...], ((1, 2), (3, 4))),
        ("[[1, 2], [3, 4]]", tuple[tuple[int, ...], ...], ((1, 2), (3, 4))),
        ("(1,2),(3,4)", tuple[tuple[int, int], ...], ((1, 2), (3, 4))),
        ("[1,2]", tuple[tuple[int, ...], ...], ((1, 2),)),
        ("010", str, "010"),
        ("０１０", str, "010"),
        ("狼，羊", str, "狼，羊"),
        ("010", int | str, "010"),
        ("10", int | str, 10),
        ("none", int | None, None),
        ("none", str | None, "none"),
        ("010", Any, "010"),
        ("-4", Any, -4),
        ("1,2", Any, (1, 2)),
        ("1 2/3 0", Any, "1 2/3 0"),
        (",a", Any, ",a"),
        ("No", bool, False),
        ("SLOW", Literal["fast", "slow"], "slow"),
        ("2", Literal[1, 2], 2),
        ("red", Colour, Colour.RED),
        ("a b.txt", Path, Path("a b.txt")),
    ],
)
def test_values_follow_their_types(text, kind, value):
    assert read_value(text, kind) == value


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("echo.py --size ４", {"size": 4}),
        ("--size 4 echo.py", {"size": 4}),
        ("--engine dfs echo.py --SIZE=-4", {"size": -4}),
        ("echo.py —size 4 --max_states 2", {"size": 4, "max_states": 2}),
        ("echo.py --code 007 --tap --no-wrap", {"code": "007", "tap": True, "wrap": False}),
        ("echo.py --wrap false --code -x-", {"wrap": False, "code": "-x-"}),
        ("echo.py --goal -1 _ 3", {"goal": [-1, None, 3]}),
        ("echo.py --容量 3, 4", {"容量": [3, 4]}),
        ("echo.py --limit 2", {"limit": 5}),
        ("echo.py --param limit=2 --param max-states=9", {"limit": 2, "max_states": 9}),
        ("echo.py --version 2", {"version": 2}),
        ("sweep echo.py --vary size=4 --file a.txt", {"file": repr(Path("a.txt"))}),
    ],
)
def test_a_models_flags(given, line, expected):
    values = given(line if "sweep" in line or "--engine" in line else f"{line} --engine dfs")
    assert {name: values[name] for name in expected} == expected


def test_the_last_of_a_repeated_flag_wins_with_a_warning(cli):
    done = cli("hanoi --disks 1 --param disks=3 --engine cpsat --ENGINE dfs --json")
    assert (done.json["length"], done.json["engine"]) == (7, "dfs")
    assert [line.split()[2] for line in done.err.splitlines()] == ["--engine", "--disks"]


def test_suggestions_are_quoted_for_every_shell(cli):
    assert '--board "8 6 7/2 5 4/3 0 1"' in cli("list").out


def test_a_models_help(cli, given):
    text = cli("echo.py --help").out
    for part in ("Echo 100%", "default: 010", "--mode fast|slow", "--no-wrap", "--param limit=5"):
        assert part in text


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("water-jgu", "Did you mean 'water-jug'?"),
        ("comapre hanoi", "Did you mean 'compare'?"),
        ("hanoi --disk 3", "Did you mean '--disks'?"),
        ("hanoi --hor 3", "there is no flag --hor."),
        ("hanoi --engine dsf", "Did you mean 'dfs'?"),
        ("hanoi --disks", "--disks needs a value"),
        ("hanoi --disks three", "--disks needs a whole number, not 'three'"),
        ("hanoi --horizon x", "--horizon needs a whole number"),
        ("hanoi --horizon -1", "--horizon needs a whole number of 0 or more"),
        ("hanoi --time-limit soon", "--time-limit needs a number"),
        ("hanoi --time-limit nan", "--time-limit needs a number"),
        ("hanoi --all 3", "--all takes no value"),
        ("hanoi 3", "'3' is neither a flag"),
        ("hanoi --param disk=3", "Did you mean 'disks'?"),
        ("hanoi --jobs 100000", "--jobs is past its limit"),
        ("hanoi --all --scheduler ''", "--scheduler needs an address"),
        ("hanoi --disks 100000000", "not 100000000"),
        ("hanoi --output no/such/plan", "there is no folder no/such"),
        ("water-jug --capacities 3,,8", "empty item"),
        ("missing.py", "missing.py: cannot read the file"),
        ("solve", "name a model"),
        ("export hanoi", "export needs --output FILE"),
        ("hanoi --trace", "--trace is for a textbook search"),
        ("analyze hanoi --hardest 0", "--hardest needs a whole number of 1 or more"),
    ],
)
def test_a_wrong_call_gets_one_clear_message(cli, line, message):
    done = cli(line)
    assert (done.code, done.out) == (2, "")
    assert message in done.err
    assert message in cli(f"{line} --json").json["error"]


@pytest.mark.parametrize("name", ["Water_Jug", "'water jug'", "ｗａｔｅｒ－ｊｕｇ"])
def test_spellings_of_a_model(cli, name):
    assert cli(f"{name} --engine DFS --json").json["length"] == 7


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = (", "bad.py:1: this is not valid Python"),
        ("x = 1", "must define a function named puzzle"),
        ("def puzzle():\n    1 / 0", "bad.py:2: the model raised ZeroDivisionError"),
        ("def puzzle():\n    raise ValueError('too big')", "bad.py:2: too big"),
        ("def puzzle():\n    pass", "add `return p`"),
        ("def puzzle(n):\n    pass", "needs a value for its parameter 'n'"),
        ("import sys\nsys.exit(0)", "bad.py:2: the model raised SystemExit"),
    ],
)
def test_a_broken_model_file(cli, source, message):
    Path("bad.py").write_text(source)
    done = cli("bad.py")
    assert done.code == 2
    assert message in done.err
