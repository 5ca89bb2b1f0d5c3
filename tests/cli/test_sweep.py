import csv
import json
from pathlib import Path

import pytest

MOODY = """
import os, time
from cpsolve import Int, Puzzle

def puzzle(mood="fine"):
    while mood == "slow to build":
        pass
    p = Puzzle("moody", x=Int(0, 1))
    p.start(x=0)
    p.goal(x=1)

    @p.move()
    def go(s):
        while mood == "loops":
            pass
        if mood == "sleeps":
            time.sleep(1000)
        if mood == "crashes":
            os._exit(1)
        s.x = 1 // (mood != "raises")

    return p
"""


def read_csv(name):
    with open(name, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_a_grid(cli):
    done = cli("sweep hanoi --vary disks=1..3 --vary pegs=3，4 --jobs 2 --engine dfs --json")
    lengths = {(row["disks"], row["pegs"]): row["length"] for row in done.json["rows"]}
    assert lengths == {(1, 3): 1, (2, 3): 3, (3, 3): 7, (1, 4): 1, (2, 4): 3, (3, 4): 5}


def test_lists_and_question_flags_can_vary(cli):
    text = cli(
        "sweep water-jug --vary 'capacities=3,5,8;8,5,3' --vary horizon=6..7 --engine dfs"
    ).out
    assert text.endswith("4 cases: 2 no-plan, 2 optimal.\n")


def test_every_level_of_a_collection(cli):
    Path("two.xsb").write_text("; 4\n#####\n#@$.#\n#####\n\n; 9\n######\n#@$ .#\n######\n")
    rows = cli("sweep sokoban --file two.xsb --engine dfs --json").json["rows"]
    assert [(row["level"], row["length"]) for row in rows] == [(4, 1), (9, 2)]


@pytest.mark.slow
def test_a_failed_case_is_a_row(cli):
    Path("moody.py").write_text(MOODY)
    moods = {"raises": "error", "crashes": "error", "fine": "optimal"}
    moods |= dict.fromkeys(("loops", "sleeps", "slow to build"), "unknown")
    done = cli(
        "sweep moody.py --engine dfs --jobs 2 --time-limit 2 --json --vary",
        f"mood={','.join(moods)}",
    )
    assert {row["mood"]: row["status"] for row in done.json["rows"]} == moods
    assert done.code == 0


@pytest.mark.parametrize("name", ["rows.csv", "rows.jsonl"])
def test_a_rerun_resumes_even_from_a_torn_line(cli, name):
    first = cli(f"sweep hanoi --vary disks=1..3 --engine dfs --json --output {name}").json["rows"]
    Path(name).write_bytes(Path(name).read_bytes()[:-10])
    again = cli(f"sweep hanoi --vary disks=1..4 --engine dfs --json --output {name}")
    assert "Resuming: 2 of 4" in again.err
    assert again.json["rows"][:2] == first[:2]
    lines = Path(name).read_text().splitlines()
    rows = read_csv(name) if name.endswith("csv") else map(json.loads, lines)
    assert [int(row["length"]) for row in rows] == [1, 3, 7, 15]


def test_a_case_cut_short_is_tried_again_under_other_limits(cli):
    cli("sweep hanoi --vary disks=2 --engine dfs --output rows.csv --time-limit 0")
    assert [row["status"] for row in read_csv("rows.csv")] == ["unknown"]
    cli("sweep hanoi --vary disks=2 --engine dfs --output rows.csv")
    assert [row["status"] for row in read_csv("rows.csv")] == ["optimal"]


def test_a_file_of_other_rows_is_left_alone(cli):
    cli("sweep hanoi --vary disks=2 --engine dfs --output rows.csv")
    Path("notes.csv").write_text("my notes")
    for name in ("rows.csv", "notes.csv"):
        before = Path(name).read_bytes()
        done = cli(f"sweep hanoi --vary disks=2 --pegs 4 --engine dfs --output {name}")
        assert (done.code, Path(name).read_bytes()) == (2, before)


def test_text_stays_text_in_a_spreadsheet(cli):
    Path("moody.py").write_text(MOODY)
    cli("sweep moody.py --engine dfs --output rows.csv --vary 'mood=fine,=1+1,010,1/2,@x'")
    assert [row["mood"] for row in read_csv("rows.csv")] == ["fine", "'=1+1", "'010", "'1/2", "'@x"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", "say what to sweep over"),
        ("--vary disk=1..2", "Did you mean 'disks'?"),
        ("--vary disks", "needs NAME=VALUE"),
        ("--vary disks=1-3", "needs a whole number"),
        ("--vary disks=1..99999999999", "past the limit"),
        ("--vary disks=1 --output rows.xlsx", ".csv or a .jsonl"),
    ],
)
def test_a_wrong_sweep(cli, flags, message):
    done = cli(f"sweep hanoi {flags}")
    assert done.code == 2
    assert message in done.err
