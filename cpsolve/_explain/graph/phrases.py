"""What a graph says about itself, in each language."""

from decimal import Decimal
from typing import NamedTuple

from cpsolve._core.errors import CpsolveError


class Phrase(NamedTuple):
    """The fields are the languages."""

    en: str
    zh: str

    def say(self, lang: str, /, **values: object) -> str:
        text: str = getattr(self, lang)
        return text.format(**{k: _number(v) if type(v) is int else v for k, v in values.items()})


def _number(number: int) -> str:
    if number < 10**100:
        return f"{number:,}"
    mantissa, exponent = f"{Decimal(number):.2e}".split("e+")
    return f"≈ {mantissa} × 10^{exponent}"


def language(name: str) -> str:
    """The language of a name such as zh, ZH or zh-CN."""
    code = str(name).lower().replace("_", "-").partition("-")[0]
    if code not in Phrase._fields:
        raise CpsolveError(f"--lang needs en (English) or zh (Chinese), not {name!r}")
    return code


START = Phrase("start", "初始")
GOAL = Phrase("goal", "目标")
ATOMS = Phrase("{{the atoms that are true}}", "{{为真的原子命题}}")
PATTERN = Phrase("A state is {pattern}.", "状态记作 {pattern}。")
LAYERS = Phrase("Each row is one move further from the start.", "每向下一层，离初始状态就远一步。")
OPTIMAL = Phrase("Thick lines: optimal plans.", "粗线：最优解。")
ONE_PLAN = Phrase("Thick lines: one plan.", "粗线：一个解。")
COSTS = Phrase("Costs are in brackets.", "方括号内为代价。")
RETURNS = Phrase(
    "“move ↩ state” is a one-way move back to a state above.",
    "“操作 ↩ 状态”表示回到上方某个状态的单向操作。",
)
IDLE = Phrase("“move ↻” changes nothing.", "“操作 ↻”不改变状态。")
CROWDED = Phrase("Where lines crowd, some have no labels.", "连线密集处，部分连线未标注操作。")
DEAD_ENDS = Phrase("Dashed states are dead ends.", "虚线框为死局。")
EXCERPT = Phrase(
    "Only {shown} of the reachable states are shown.", "图中只画出了 {shown} 个可达状态。"
)
