"""A relaxed suffix: after the horizon the plan goes on in the delete relaxation, with no steps.

The rest of any real plan is such a relaxed plan, so its cost is a lower bound on the cost left,
however many free moves there are (Robinson, Gretton, Pham and Sattar).
"""

from collections import defaultdict
from collections.abc import Callable

from cpsolve._analysis.factsets import bits
from cpsolve._engines.cpsat.task_analysis import TaskAnalysis
from cpsolve._sat.formula import FALSE, Formula


def add_relaxed_suffix(
    formula: Formula, analysis: TaskAnalysis, may_hold: Callable[[int], int]
) -> list[tuple[int, int]]:
    """Return the suffix's cost as a sum. `may_hold` gives a fact's literal in the last state."""
    sets = analysis.sets
    facts = list(bits(analysis.possible))
    reached = defaultdict(lambda: FALSE, {fact: formula.boolean() for fact in facts})
    layer = {fact: formula.integer(0, len(facts)) for fact in facts}  # so that none supports itself
    achievers = defaultdict(list)
    cost = []
    for index in analysis.operators:
        needs, changes, _ = sets.forward[index]
        is_used = formula.boolean()
        cost.append((analysis.abstraction.operators[index].cost, is_used))
        for need in needs:
            formula.clause([~is_used, *(reached[fact] for fact in bits(need))])
        ways = [need & analysis.possible for need in needs]
        required = [way.bit_length() - 1 for way in ways if way.bit_count() == 1]
        for fact in {f for _, _, news in changes for f in bits(news & analysis.possible)}:
            is_first = formula.boolean()
            achievers[fact].append(is_first)
            formula.clause([~is_first, is_used])
            for before in required:
                formula.linear([(1, layer[fact]), (-1, layer[before])], 1, None, [is_first])
    for fact in facts:
        formula.clause([~reached[fact], may_hold(fact), *achievers[fact]])
    for need in sets.goal_needs:
        formula.clause([reached[fact] for fact in bits(need)])
    return cost
