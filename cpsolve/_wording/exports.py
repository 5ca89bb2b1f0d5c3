"""What `export` says about the files that it writes."""

from cpsolve._wording.phrase import Phrase

WROTE = Phrase("Wrote {file}: {form}.", "已写入 {file}：{form}。")
BOTH = Phrase("{first} and {second}", "{first} 和 {second}")
CP_SAT_MODEL = Phrase("a CP-SAT model of {n} variables", "含 {n} 个变量的 CP-SAT 模型")
FORMS = {  # by whether there are conditional effects, and whether there are axioms
    (False, False): Phrase("{n} operators, plain STRIPS", "{n} 个算子，纯 STRIPS"),
    (True, False): Phrase("{n} operators, with conditional effects", "{n} 个算子，含条件效果"),
    (False, True): Phrase("{n} operators, with axioms", "{n} 个算子，含公理"),
    (True, True): Phrase(
        "{n} operators, with conditional effects and axioms", "{n} 个算子，含条件效果和公理"
    ),
}
SCALED_COSTS = Phrase(
    "Costs are whole numbers in the file: each is the task's own times {factor}.",
    "文件中的代价是整数：均为原代价的 {factor} 倍。",
)
TOO_LONG = Phrase("they would take too long", "耗时太久")
AS_A_TABLE = Phrase(
    "The rules are not traced ({why}), so the file holds a table of their states.",
    "规则未被追踪（{why}），所以文件中是它的状态表。",
)
NO_TASK = Phrase(
    "there is no task to export: the rules are not traced ({why}), and they reach more "
    "than the {n} states that a table can hold, perhaps without end",
    "没有可导出的任务：规则未被追踪（{why}），且可达状态超过状态表所能容纳的 {n} 个，也许无穷无尽",
)
SEVERAL_STARTS = Phrase(
    "There are several starts, so each plan begins with a free 'choose-start'.",
    "初始状态不止一个，所以每个解都以一步代价为 0 的“choose-start”开头。",
)
