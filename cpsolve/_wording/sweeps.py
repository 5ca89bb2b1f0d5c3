"""What `sweep` says below its rows."""

from collections import Counter

from cpsolve._wording.phrase import Phrase
from cpsolve._wording.terminal import title

_CASE, _CASES = Phrase("{n} case", "{n} 个情形"), Phrase("{n} cases", "{n} 个情形")
_FINISHED = Phrase("{cases}: {tally}.", "共 {cases}：{tally}。")
_STOPPED = Phrase(
    "Stopped ({reason}) after {done} of {cases}: {tally}.",
    "已停止（{reason}），共 {cases}，完成 {done} 个：{tally}。",
)
_NONE = Phrase("none finished", "没有完成的情形")
_COMMA = Phrase(", ", "，")
_SO_MANY = Phrase("{n} {status}", "{status} {n} 个")


def summary(size: int, statuses: Counter[str], reason: str | None, lang: str) -> str:
    """`reason` says why the sweep stopped early, if it did."""
    parts = [
        _SO_MANY.say(lang, n=n, status=title(status, lang)) for status, n in statuses.most_common()
    ]
    return (_FINISHED if reason is None else _STOPPED).say(
        lang,
        cases=(_CASE if size == 1 else _CASES).say(lang, n=size),
        tally=_COMMA.say(lang).join(parts) or _NONE.say(lang),
        done=statuses.total(),
        reason=reason,
    )
