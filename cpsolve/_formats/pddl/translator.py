"""Runs Fast Downward's translator, which is GPL and keeps global state, in its own process."""

import os
import re
import subprocess
import sys
import tempfile
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from cpsolve._core.budget import LimitReached
from cpsolve._core.errors import CpsolveError
from cpsolve._core.outcomes import (
    Limit,
    Stop,
)
from cpsolve._core.run import Run
from cpsolve._formats.pddl.text import PddlFile, from_ascii

# Without the first two, plans that differ only in idle or irrelevant actions would be lost.
OPTIONS = ("--keep-no-ops", "--keep-unimportant-variables", "--skip-variable-reordering")
# Like `python -m`, but without the garbage collector, which finds little and takes much time.
_LAUNCHER = (
    "import gc, runpy; gc.disable(); runpy.run_module('fast_downward.translate', None, '__main__')"
)
_OUT_OF_MEMORY = 20
_INPUT_ERROR = 31
_POLL_SECONDS = 0.05
_POLLS_BEFORE_WEIGHING = 5  # small tasks end sooner, and need not wait for psutil's import


def require_translator() -> None:
    if find_spec("fast_downward") is None or find_spec("fast_downward.translate") is None:
        raise CpsolveError(
            "reading PDDL needs the extra 'pddl' (fast-downward.translate); "
            'in a clone of cpsolve, run: pip install ".[pddl]"'
        )


def translate(domain: PddlFile, problem: PddlFile, run: Run) -> tuple[str, str]:
    """The SAS text and the translator's log."""
    run.budget.check()
    try:
        with tempfile.TemporaryDirectory(prefix="cpsolve-") as folder:
            Path(folder, "domain.pddl").write_text(domain.text, "ascii")
            Path(folder, "problem.pddl").write_text(problem.text, "ascii")
            code, log = _run_translator(folder, run)
            if code == 0:
                return from_ascii(Path(folder, "output.sas").read_text("ascii")), log
    except OSError as error:
        raise CpsolveError(f"cannot run the PDDL translator: {error}") from None
    run.budget.check()
    if code == _OUT_OF_MEMORY:
        raise MemoryError
    if code < 0:
        raise LimitReached(Stop(Limit.TRANSLATOR_SIGNAL, -code))
    explain = _input_error if code == _INPUT_ERROR else _crash
    raise explain(from_ascii(log), domain, problem)


def _run_translator(folder: str, run: Run) -> tuple[int, str]:
    # Unbuffered, so that if we are killed outright, its next line of log ends it too.
    command = [sys.executable, "-u", "-c", _LAUNCHER, "domain.pddl", "problem.pddl", *OPTIONS]
    search_path = os.pathsep.join(map(os.path.abspath, sys.path))
    with subprocess.Popen(
        command,
        cwd=folder,
        env={**os.environ, "PYTHONHASHSEED": "0", "PYTHONPATH": search_path},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        try:
            polls = 0
            while True:
                with suppress(subprocess.TimeoutExpired):
                    log, _ = process.communicate(timeout=_POLL_SECONDS)
                    return process.returncode, log.decode(errors="replace")
                run.budget.check()
                polls += 1
                if polls > _POLLS_BEFORE_WEIGHING:
                    run.budget.check_memory(_memory_of(process.pid))
        finally:
            process.kill()


def _memory_of(pid: int) -> int:
    import psutil

    try:
        return int(psutil.Process(pid).memory_info().rss)
    except psutil.Error:
        return 0


def _input_error(log: str, domain: PddlFile, problem: PddlFile) -> CpsolveError:
    """The translator prints what it was parsing, from the outside in, and then what is wrong."""
    if "not stratifiable" in log:
        return CpsolveError("a derived predicate depends on its own negation", domain.path)
    lines = [line.strip() for line in log.partition("Parsing...")[2].split("\n")]
    context = [line.removeprefix("->") for line in lines if re.match("(->)?Parsing ", line)]
    faults = [line for line in lines if line and not re.match("(->)?Parsing |Warning:", line)]
    file = domain if context[:1] == ["Parsing domain"] else problem
    inside = [
        found[1]
        for line in context
        if (
            found := re.fullmatch(r"Parsing (action '.*'|goal|precondition|effect|element.*)", line)
        )
    ]
    message = "; ".join(fault.rstrip(".")[:300] for fault in faults)
    if inside:
        message += f" (in {', '.join(dict.fromkeys(inside))})"
    culprit = re.search(r"^Got: ([^\s()]+)$", log, re.MULTILINE)
    position = _find_word(culprit[1], file, inside) if culprit else None
    return CpsolveError(message, file.path) if position is None else file.error(message, position)


def _find_word(word: str, file: PddlFile, inside: list[str]) -> int | None:
    """Where the word stands, if the translator's context leaves just one line for it."""
    spans = [(0, len(file.text))]
    if inside and inside[0].startswith("action"):
        spans = list(file.blocks(r":action\s+" + re.escape(inside[0][len("action '") : -1])))
    elif inside:
        spans = list(file.blocks(":goal" if inside[0] == "goal" else ":init"))
    pattern = re.compile(rf"(?<![^\s()]){re.escape(word)}(?![^\s()])")
    places = [found.start() for span in spans for found in pattern.finditer(file.text, *span)]
    return places[0] if places and "\n" not in file.text[places[0] : places[-1]] else None


def _crash(log: str, domain: PddlFile, problem: PddlFile) -> CpsolveError:
    last_line = log.strip().rpartition("\n")[2][:300]
    if "parse_domain_pddl" in log or "parse_problem_pddl" in log:
        file = domain if "parse_domain_pddl" in log else problem
        return CpsolveError(
            f"this is not well-formed PDDL; look for misplaced parentheses ({last_line})", file.path
        )
    return CpsolveError(
        f"the PDDL translator cannot ground this task ({last_line})",
        f"{domain.path} with {problem.path}",
    )
