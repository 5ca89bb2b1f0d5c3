"""A generated puzzle: its source, and what is made from that."""

import linecache
from functools import cached_property
from hashlib import sha1

from cpsolve._core.run import Run
from cpsolve._model.rules import PuzzleRules
from cpsolve._solve.problems import task_problem
from tests.crosscheck.reference import Graph


class Sample:
    """The source defines `p`. With `has_source` false, the tracer cannot read it, as in a REPL."""

    def __init__(self, source, has_source=True):
        self.source = source
        self.has_source = has_source

    @cached_property
    def puzzle(self):
        name = f"generated_{sha1(self.source.encode()).hexdigest()[:12]}_{self.has_source:d}.py"
        if self.has_source:
            linecache.cache[name] = (len(self.source), None, self.source.splitlines(True), name)
        namespace = {"__name__": "generated"}
        exec(compile(self.source, name, "exec"), namespace)
        return namespace["p"]

    @cached_property
    def rules(self):
        return PuzzleRules(self.puzzle)

    @cached_property
    def graph(self):
        return Graph(self.rules)

    @cached_property
    def problem(self):
        return task_problem(self.puzzle, Run())

    def __repr__(self):
        return f"Sample('''\n{self.source}''', has_source={self.has_source})"
