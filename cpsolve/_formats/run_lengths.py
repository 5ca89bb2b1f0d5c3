"""The run-length form of Sokoban levels and solutions."""

import re


def without_run_lengths(text: str, most: int) -> str:
    """`3#` is `###`, and `2(#-)` is `#-#-`. OverflowError if that adds over `most` characters."""

    def repeated(run: re.Match[str]) -> str:
        nonlocal most
        times = int(run[1][:9] or 1)
        most -= (times - 1) * len(run[2])
        if most < 0:
            raise OverflowError
        return run[2] * times

    text, groups = re.sub(r"(?<!\d)(\d+)([^\d()])", repeated, text), 1
    while groups:
        text, groups = re.subn(r"(?<!\d)(\d*)\(([^()]*)\)", repeated, text)
    return text
