"""Finds objects that lack the types which the domain needs, so that no action can use them.

Competition files have such facts too, where they do no harm. So these are warnings, which become
errors where grounding finds that there is no plan.
"""

from collections.abc import Mapping

from cpsolve._core.errors import CpsolveError
from cpsolve._formats.pddl.declarations import Declarations
from cpsolve._formats.pddl.lifted import LiftedTask, Literal, conjuncts
from cpsolve._formats.pddl.syntax import Block, PddlFile


def typing_faults(
    task: LiftedTask, declared: Declarations, problem: PddlFile, atoms: Mapping[Literal, Block]
) -> list[CpsolveError]:
    """The first such fault, if there is one."""
    members = {kind: set(names) for kind, names in task.types.items()}
    goal = next(block for block in problem.sections() if block.head == ":goal")
    goals = [(part, goal) for part in conjuncts(task.goal) if isinstance(part, Literal)]
    for atom, block in [*atoms.items(), *goals]:
        signature = declared.predicates.get(atom.predicate, ())
        for name, (_, kind) in zip(atom.arguments, signature, strict=False):
            if kind in members and name not in members[kind]:
                message = f"'{name}' lacks the type {kind}, which {atom} needs"
                return [problem.error(f"{message}; declare it as '{name} - {kind}'", block)]
    kinds = list(dict.fromkeys(kind for action in task.actions for _, kind in action.parameters))
    needed = [kind for kind in kinds if not members[kind]]
    for name, block in declared.untyped.items():
        if needed or (kinds and not any(name in members[kind] for kind in kinds)):
            message = f"'{name}' has no type, and the actions need one"
            remedy = f"declare it as in '{name} - {(needed or kinds)[0]}'"
            return [problem.error(f"{message}; {remedy}", block, name)]
    return []
