"""Costs, scaled down so that estimates fit in few bits."""

from collections.abc import Sequence
from math import gcd

_GREATEST_PRICE = 4096


def unit_of(costs: Sequence[int]) -> int:
    """What to divide costs by. Rounding the quotients down keeps every estimate admissible."""
    return max(gcd(*costs), -(-max(costs, default=0) // _GREATEST_PRICE), 1)
