"""The LM-cut estimate of Helmert and Domshlak.

A cut here is every operator that enters the goal zone. That is a landmark as well, and it spares
a pass over the whole task for each cut.
"""

from cpsolve._engines.search.jit.language import Bytes, Ints, Record, Words, inline
from cpsolve._engines.search.kernels.queue import NEVER

ALWAYS = 0  # the fact that operators with no precondition need
FINISHED = 1  # the fact that reaching a goal adds
FACT_BITS = 26


class Lists(Record):
    """List i is items[first[i]:first[i + 1]]."""

    first: Ints
    items: Ints


class Relaxation(Record):
    """A task in which facts, once true, stay true. Operators with one label are paid for once."""

    facts: int
    operators: int
    labels: int
    unit: int  # the cost that a price of 1 stands for
    readers: int
    reader: Ints  # word, shift, mask, and position in `fact_read`
    fact_read: Ints
    needs: Lists  # of each operator
    adds: Lists
    needed_by: Lists  # of each fact
    added_by: Lists
    labelled: Lists  # the operators of each label
    label: Ints
    full_price: Words  # of each label
    # The rest is scratch.
    price: Words
    level: Words  # h-max, of each fact
    missing: Ints  # preconditions of each operator
    supporter: Ints  # its dearest precondition, or -1
    size: int
    heap: Words  # level and fact
    zone: Ints
    is_in_zone: Bytes
    cut: Ints  # labels
    is_in_cut: Bytes


def landmark_cut(task: Relaxation, state: Words) -> int:
    explore(task, state)
    if task.level[FINISHED] == NEVER:
        return NEVER
    total = 0
    while task.level[FINISHED]:
        size = find_cut(task)
        price = NEVER
        for at in range(size):
            price = min(price, task.price[task.cut[at]])
        total += price
        for at in range(size):
            label = task.cut[at]
            task.is_in_cut[label] = 0
            task.price[label] -= price
            for member in range(task.labelled.first[label], task.labelled.first[label + 1]):
                if task.supporter[task.labelled.items[member]] >= 0:
                    resupport(task, task.labelled.items[member])
        lower_levels(task)
    return total * task.unit


@inline
def explore(task: Relaxation, state: Words) -> None:
    for fact in range(task.facts):
        task.level[fact] = NEVER
    for label in range(task.labels):
        task.price[label] = task.full_price[label]
    for operator in range(task.operators):
        task.missing[operator] = task.needs.first[operator + 1] - task.needs.first[operator]
        task.supporter[operator] = -1
    offer(task, ALWAYS, 0)
    for at in range(0, 4 * task.readers, 4):
        reader = task.reader[at:]
        offer(task, task.fact_read[reader[3] + (state[reader[0]] >> reader[1] & reader[2])], 0)
    while task.size:
        fact = take(task)
        if fact >= 0:
            for at in range(task.needed_by.first[fact], task.needed_by.first[fact + 1]):
                operator = task.needed_by.items[at]
                task.missing[operator] -= 1
                if not task.missing[operator]:
                    fire(task, operator, fact)


@inline
def lower_levels(task: Relaxation) -> None:
    while task.size:
        fact = take(task)
        if fact >= 0:
            for at in range(task.needed_by.first[fact], task.needed_by.first[fact + 1]):
                if task.supporter[task.needed_by.items[at]] == fact:
                    resupport(task, task.needed_by.items[at])


@inline
def resupport(task: Relaxation, operator: int) -> None:
    dearest = task.supporter[operator]
    for at in range(task.needs.first[operator], task.needs.first[operator + 1]):
        if task.level[task.needs.items[at]] > task.level[dearest]:
            dearest = task.needs.items[at]
    fire(task, operator, dearest)


@inline
def fire(task: Relaxation, operator: int, supporter: int) -> None:
    task.supporter[operator] = supporter
    level = task.level[supporter] + task.price[task.label[operator]]
    for at in range(task.adds.first[operator], task.adds.first[operator + 1]):
        offer(task, task.adds.items[at], level)


@inline
def find_cut(task: Relaxation) -> int:
    """Put in `cut` the labels that enter the zone from which the goal is free; count them."""
    task.zone[0], task.is_in_zone[FINISHED] = FINISHED, 1
    waiting, end = 0, 1
    while waiting < end:
        fact = task.zone[waiting]
        waiting += 1
        for at in range(task.added_by.first[fact], task.added_by.first[fact + 1]):
            operator = task.added_by.items[at]
            supporter = task.supporter[operator]
            if task.price[task.label[operator]] or supporter < 0 or task.is_in_zone[supporter]:
                continue
            task.zone[end], task.is_in_zone[supporter] = supporter, 1
            end += 1
    size = 0
    for place in range(end):
        fact = task.zone[place]
        for at in range(task.added_by.first[fact], task.added_by.first[fact + 1]):
            operator = task.added_by.items[at]
            supporter, label = task.supporter[operator], task.label[operator]
            if supporter >= 0 and not task.is_in_zone[supporter] and not task.is_in_cut[label]:
                task.cut[size], task.is_in_cut[label] = label, 1
                size += 1
    for place in range(end):
        task.is_in_zone[task.zone[place]] = 0
    return size


@inline
def offer(task: Relaxation, fact: int, level: int) -> None:
    if level < task.level[fact]:
        task.level[fact] = level
        item = level << FACT_BITS | fact
        at = task.size
        task.size += 1
        while at and item < task.heap[at - 1 >> 1]:
            task.heap[at] = task.heap[at - 1 >> 1]
            at = at - 1 >> 1
        task.heap[at] = item


@inline
def take(task: Relaxation) -> int:
    """The fact with the lowest level, or -1 if its entry was stale."""
    first = task.heap[0]
    size = task.size - 1
    task.size = size
    last = task.heap[size]
    at = 0
    while 2 * at + 1 < size:
        child = 2 * at + 1
        child += task.heap[child + 1] < task.heap[child]
        if task.heap[child] >= last:
            break
        task.heap[at] = task.heap[child]
        at = child
    task.heap[at] = last
    fact = first & (1 << FACT_BITS) - 1
    return fact if task.level[fact] == first >> FACT_BITS else -1
