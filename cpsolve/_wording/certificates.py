"""What `verify` says of a certificate."""

from collections.abc import Callable
from functools import partial

from cpsolve._wording.phrase import Phrase

Reason = Callable[[str], str]  # from a language to the sentence

VERIFIED = Phrase(
    "Verified: the puzzle is unsolvable{where}, because {reason}.",
    "验证通过：此题{where}无解，因为{reason}。",
)
REJECTED = Phrase("Rejected: {reason}.", "验证不通过：{reason}。")
CHANGES = {
    "start": Phrase(" from that state", "从该状态出发"),
    "without": Phrase(" without those moves", "在禁用这些走法时"),
    "after": Phrase(" after those moves", "在走完这几步后"),
}

CLOSED = Phrase(
    "the set of {n} states holds every start and no goal, and no move leaves it",
    "这 {n} 个状态包含所有初始状态、不含目标状态，且任何一步都走不出去",
)
HOLDS_WHERE_REACHED = Phrase(
    "its sums hold in all {n} reachable states, and none is a goal",
    "其中的不变量在全部 {n} 个可达状态中都成立，且没有一个是目标状态",
)

UNKNOWN_KIND = Phrase("there is no kind of proof called {kind!r}", "没有名为 {kind!r} 的证明类型")
MISFIT = Phrase("{detail}", "证书与此模型不符（{detail}）")
START_MISSING = Phrase("the start {state} is not in the set", "初始状态 {state} 不在集合中")
HOLDS_GOAL = Phrase("the set holds the goal {state}", "集合中含有目标状态 {state}")
LEADS_OUT = Phrase(
    "the move {move} leads out of the set, from {state} to {after}",
    "走法 {move} 从 {state} 走到了集合之外的 {after}",
)
GOAL_REACHED = Phrase("the goal {state} can be reached", "目标状态 {state} 是可达的")
STATE_MISSING = Phrase(
    "the state {state} can be reached, but is not in the set", "状态 {state} 可达，却不在集合中"
)
UNREACHABLE = Phrase("the set holds {state}, which cannot be reached", "集合中的 {state} 不可达")
GOAL_ALLOWED = Phrase("the sum does not rule out the goal {state}", "该和式不能排除目标 {state}")
CHANGES_SUM = Phrase(
    "the move {move} changes the sum, from {state}", "在 {state} 处，走法 {move} 改变了该和式"
)
RAISES_SUM = Phrase(
    "the move {move} raises the sum, from {state}", "在 {state} 处，走法 {move} 增大了该和式"
)


def reason(phrase: Phrase, **values: object) -> Reason:
    return partial(phrase.say, **values)
