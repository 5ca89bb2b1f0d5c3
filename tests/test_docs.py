"""Runs the examples of the README and the manual.

Each page runs in a scratch folder. A block whose first line is a comment naming a file is saved
as that file. Other `python` blocks run in order, in one namespace. In a `console` block each
`$ cpsolve` line is run, and the lines after it must be in its output, with `...` for a gap.
"""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"[#;] *([\w-]+\.\w+)\n")


def run_commands(block):
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        words = shlex.split(command.removeprefix("python -m "))
        assert words[0] == "cpsolve", f"use an sh block for a command that is not run: {command}"
        done = subprocess.run(
            [sys.executable, "-m", *words],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            env={**os.environ, "PYTHONPATH": str(ROOT), "PYTHONUTF8": "1"},
        )
        assert done.returncode != 1, done.stdout
        assert shown.strip() or done.returncode != 2, done.stdout
        rest = done.stdout
        for line in shown.splitlines():
            for piece in filter(None, map(str.strip, line.split("..."))):
                assert piece in rest, f"{command} did not print {piece!r}:\n{done.stdout}"
                rest = rest.partition(piece)[2]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_work(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "example"}
    for language, block in BLOCK.findall(page.read_text(encoding="utf-8")):
        if named := FILE_NAME.match(block):
            Path(named[1]).write_text(block, encoding="utf-8")
        elif language == "python":
            exec(compile(block, f"<{page.name}>", "exec"), namespace)
        elif language == "console":
            run_commands(block)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_source_files_that_a_page_names_exist(page):
    paths = re.findall(r"`((?:cpsolve/|tests/|_\w+/)[\w/.]*)`", page.read_text(encoding="utf-8"))
    folders = (ROOT, ROOT / "cpsolve")
    assert [path for path in paths if not any((folder / path).exists() for folder in folders)] == []
