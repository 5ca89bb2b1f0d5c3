"""A trial solves one task twice: with a technique, and without it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import cpsolve
from cpsolve._core.question import Question
from cpsolve._core.run import Run
from cpsolve._engines.base import Engine
from cpsolve._solve.problems import task_problem
from cpsolve._task.problem import Problem

MakeEngine = Callable[[Problem, Question, Run], Engine]


class Subject(NamedTuple):
    name: str
    model: str | cpsolve.Puzzle | None = None  # without one, the name is a PDDL problem
    parameters: dict[str, Any] | None = None

    def compile(self, folders: list[Path]) -> Problem:
        model = self.model
        if model is None:
            file = next(filter(Path.exists, (each / f"{self.name}.pddl" for each in folders)))
            model = cpsolve.load(file.with_name("domain.pddl"), file)
        elif isinstance(model, str):
            model = cpsolve.load(model, **self.parameters or {})
        return task_problem(model, Run())


class Trial(NamedTuple):
    technique: str
    subject: Subject
    on: MakeEngine
    off: MakeEngine
    question: Question = Question()


def hanoi(disks: int, pegs: int = 3) -> Subject:
    return Subject(f"Hanoi, {disks} disks, {pegs} pegs", "hanoi", {"disks": disks, "pegs": pegs})
