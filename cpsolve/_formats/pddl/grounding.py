"""From a PDDL domain and problem to a SAS task with the same states and plans."""

import re

from cpsolve._core.outcomes import (
    Argument,
    Proof,
)
from cpsolve._core.progress import Phase
from cpsolve._core.run import Run
from cpsolve._formats.pddl.text import PddlFile
from cpsolve._formats.pddl.translator import translate
from cpsolve._formats.sas.model import SasTask
from cpsolve._formats.sas.reader import read_sas

_TRUTH = "(cpsolve~truth)"


def ground(domain: PddlFile, problem: PddlFile, run: Run) -> tuple[SasTask, Proof | None]:
    """Where the goal always or never holds, the translator gives a stand-in with no actions.

    Sequences of a given length, typed plans and the state graph all need the real ones. So such a
    task is grounded again, with a goal that is always true in a way that the translator keeps.
    """
    text, log = translate(domain, problem, run)
    stand_in = re.search(r"! Generating (un)?solvable task", log)
    is_unsolvable = bool(stand_in and stand_in[1])
    if stand_in:
        text, _ = translate(_with_derived_truth(domain), _with_goal(problem, _TRUTH), run)
    run.progress.phase = Phase.READING
    task = read_sas(text, problem.name, f"the grounding of {problem.path}", run.budget)
    if is_unsolvable:
        never = tuple((variable, 0) for variable, _ in task.goal)
        return task._replace(goal=never), Proof(Argument.GROUNDING)
    return task, None


def _with_derived_truth(domain: PddlFile) -> PddlFile:
    text = domain.text.rstrip().removesuffix(")") + f"(:derived {_TRUTH} (and)))"
    text, found = re.subn(r"\(\s*:predicates", rf"\g<0> {_TRUTH}", text, count=1)
    if not found:
        text = text.replace(")", f") (:predicates {_TRUTH})", 1)
    return domain._replace(text=text)


def _with_goal(problem: PddlFile, goal: str) -> PddlFile:
    start, end = next(problem.blocks(":goal"))
    return problem._replace(text=f"{problem.text[:start]}(:goal {goal}){problem.text[end:]}")
