"""What a graph says about itself."""

from cpsolve._wording.phrase import Phrase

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
