"""What a verb is given: its flags, its model, its limits and somewhere to print."""

from argparse import Namespace
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from cpsolve._cli.flags import QUESTION
from cpsolve._cli.interrupts import Interrupts
from cpsolve._cli.model_flags import ModelFlags
from cpsolve._cli.progress import ProgressLine, describe_run
from cpsolve._cli.terminal import Terminal
from cpsolve._core.question import Question
from cpsolve._core.run import Run
from cpsolve._solve.options import check_scheduler, make_question

if TYPE_CHECKING:
    from cpsolve._solve.driver import Driver
    from cpsolve._solve.problems import Model
    from cpsolve._task.problem import Problem


@dataclass
class Call:
    args: Namespace
    run: Run  # carries --time-limit and --memory-limit; Ctrl-C stops it
    out: Terminal
    interrupts: Interrupts
    model_flags: ModelFlags | None
    parameters: dict[str, Any]

    def model(self) -> "Model":
        assert self.model_flags is not None
        return self.model_flags.blueprint.build(self.parameters)

    def problem(self) -> "Problem":
        from cpsolve._solve.problems import problem_of

        return problem_of(self.model(), self.run)

    def question_keywords(self) -> dict[str, Any]:
        """The flags of `add_question`, but for --after, as the Python API names them."""
        return {name: getattr(self.args, name) for name in QUESTION}

    def question(self) -> Question:
        return make_question(**self.question_keywords())

    def driver(self, model: "Model | None" = None) -> "Driver":
        """For a verb with `add_question` and `add_engine`."""
        from cpsolve._solve.choice import EngineChoice
        from cpsolve._solve.driver import Driver
        from cpsolve._solve.variant import Variant

        check_scheduler(scheduler := getattr(self.args, "scheduler", None))
        engine = EngineChoice.named(self.args.engine, scheduler=scheduler)
        variant = Variant(after=getattr(self.args, "after", None))
        return Driver(
            model or self.model(), self.question(), engine, self.run, variant, explains=True
        )

    def progress(self) -> ProgressLine:
        """While entered, a long run shows its state on a terminal."""
        return ProgressLine(self.out, lambda: describe_run(self.run))
