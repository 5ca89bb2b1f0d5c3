"""What a verb is given: its flags, its model, its limits and somewhere to print."""

from argparse import Namespace
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from cpsolve._cli.flags import QUESTION
from cpsolve._cli.interrupts import Interrupts
from cpsolve._cli.model_flags import ModelFlags
from cpsolve._cli.progress import Progress, describe_run
from cpsolve._cli.terminal import Terminal
from cpsolve._core.question import Question
from cpsolve._core.run import Run
from cpsolve._solving.options import make_question

if TYPE_CHECKING:
    from cpsolve._solving.compiling import Model
    from cpsolve._solving.inquiry import Inquiry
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
        from cpsolve._solving.compiling import compile_model

        return compile_model(self.model(), self.run)

    def question_keywords(self) -> dict[str, Any]:
        """The flags of `add_question`, but for --after, as the Python API names them."""
        return {name: getattr(self.args, name) for name in QUESTION}

    def question(self) -> Question:
        return make_question(**self.question_keywords())

    def inquiry(self, model: "Model | None" = None) -> "Inquiry":
        """For a verb with `add_question` and `add_engine`."""
        from cpsolve._solving.inquiry import Inquiry
        from cpsolve._solving.spreading import spread

        question, after = self.question(), getattr(self.args, "after", None)
        inquiry = Inquiry(model or self.model(), question, self.args.engine, self.run, after)
        return spread(inquiry, self.args.scheduler) if "scheduler" in self.args else inquiry

    def progress(self) -> Progress:
        """While entered, a long run shows its state on a terminal."""
        return Progress(self.out, lambda: describe_run(self.run))
