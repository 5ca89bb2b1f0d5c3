"""A*, which is Dijkstra's algorithm when it has no estimates."""

from cpsolve._engines.search.jit.language import Ints, Record, inline, prefetch
from cpsolve._engines.search.kernels.landmark_cut import Relaxation, landmark_cut
from cpsolve._engines.search.kernels.patterns import Databases, look_up, rank_states
from cpsolve._engines.search.kernels.progress import (
    ALL_EDGES,
    BATCH,
    CLOSED,
    DONE,
    FULL,
    GOAL,
    PARENTS,
    PAUSED,
    REFINED,
    Search,
    add_edge,
    is_full,
    reach_goal,
)
from cpsolve._engines.search.kernels.queue import NEVER, Queue, has_room, least, pop, push
from cpsolve._engines.search.kernels.store import number_batch
from cpsolve._engines.search.kernels.successors import any_holds, expand

DEAD = 2**31 - 1  # the estimate of a state from which no goal can be reached


class Agenda(Record):
    """An open state has an entry in the queue at its priority. Others are stale."""

    queue: Queue
    estimate: Ints
    floor: int  # a bound on every plan; below it, the estimate alone decides the order
    least_estimate: int  # of a state that is not a goal
    databases: Databases  # consulted for every state
    relaxation: Relaxation  # consulted only for a state that is about to be expanded
    chosen: Ints  # states taken from the queue together
    chosen_room: int
    admitted: int  # states that have been tested and estimated


def best_first(search: Search, agenda: Agenda, work: int) -> int:
    store, queue = search.store, agenda.queue
    while work > 0:
        arrivals = search.batch.capacity + BATCH + store.count - agenda.admitted
        if is_full(search) or not has_room(queue, arrivals):
            return FULL
        if agenda.admitted == 0:
            admit(search, agenda)
            for start in range(store.count):
                enqueue(search, agenda, start)
        search.bound = max(search.bound, least(queue))
        if search.bound > search.ceiling:
            return DONE
        work -= gather(search, agenda)
        number_batch(store, search.batch, store.width)
        for state in range(agenda.admitted, store.count):
            search.cost[state] = NEVER
        admit(search, agenda)
        relax(search, agenda)
    return PAUSED


@inline
def gather(search: Search, agenda: Agenda) -> int:
    """Expand some states of the least priority into the batch, and return the work that took."""
    store, batch, queue = search.store, search.batch, agenda.queue
    priority = least(queue)
    chosen = 0
    while chosen < agenda.chosen_room and least(queue) == priority:
        state = pop(queue)
        prefetch(search.cost, state)
        prefetch(search.mark, state)
        prefetch(agenda.estimate, state)
        prefetch(store.keys, state * store.width)
        agenda.chosen[chosen] = state
        chosen += 1
    batch.size = 0
    for at in range(chosen):
        state = agenda.chosen[at]
        if batch.size >= BATCH:
            push(queue, priority, agenda.estimate[state], state)
            continue
        if search.mark[state] & CLOSED or priority_of(search, agenda, state) != priority:
            continue
        if agenda.relaxation.operators and not search.mark[state] & REFINED:
            key = store.keys[state * store.width :]
            search.mark[state] |= REFINED
            estimate = narrowed(landmark_cut(agenda.relaxation, key))
            agenda.estimate[state] = max(agenda.estimate[state], estimate)
            enqueue(search, agenda, state)
            return batch.size + 1 + (agenda.relaxation.operators >> 4)
        search.mark[state] |= CLOSED
        search.expanded += 1
        if search.keeps != PARENTS:  # forget the edges of an earlier expansion
            search.edges.first[state], search.edges.last[state] = 0, 0
        expand(search.machine, store, state, -1, batch, store.width)
    if not agenda.relaxation.operators:  # take about as many next time as fill a batch
        agenda.chosen_room = min(chosen + 1, BATCH) if batch.size < BATCH else max(chosen - 1, 1)
    return batch.size + 1


@inline
def priority_of(search: Search, agenda: Agenda, state: int) -> int:
    return max(search.cost[state] + agenda.estimate[state], agenda.floor)


@inline
def narrowed(estimate: int) -> int:
    return DEAD if estimate >= NEVER else min(estimate, DEAD - 1)


def admit(search: Search, agenda: Agenda) -> None:
    """Test and estimate the states that are new."""
    store, machine, databases = search.store, search.machine, agenda.databases
    for begin in range(agenda.admitted, store.count, BATCH):
        count = min(BATCH, store.count - begin)
        rank_states(databases, store.keys[begin * store.width :], count, store.width)
        for state in range(begin, begin + count):
            if any_holds(machine, machine.goals, store.keys[state * store.width :], store.width):
                search.mark[state] = GOAL
            estimate = max(look_up(databases, state - begin), agenda.least_estimate)
            agenda.estimate[state] = narrowed(estimate)
    agenda.admitted = store.count


@inline
def relax(search: Search, agenda: Agenda) -> None:
    batch = search.batch
    for item in range(batch.size):
        prefetch(search.cost, batch.number[item])
    for item in range(batch.size):
        parent, move, state = batch.parent[item], batch.move[item], batch.number[item]
        step = search.machine.cost[move]
        cost = search.cost[parent] + step
        if search.keeps == ALL_EDGES or (search.keeps != PARENTS and cost <= search.cost[state]):
            add_edge(search.edges, parent, move, state)
        if cost < search.cost[state]:
            search.cost[state] = cost
            search.mark[state] &= ~CLOSED
            if search.keeps == PARENTS:
                search.parent[state] = parent
            agenda.estimate[state] = max(agenda.estimate[state], agenda.estimate[parent] - step)
            enqueue(search, agenda, state)


def enqueue(search: Search, agenda: Agenda, state: int) -> None:
    estimate = agenda.estimate[state]
    if search.mark[state] & GOAL:
        reach_goal(search, state, search.cost[state])
    elif estimate != DEAD:
        push(agenda.queue, priority_of(search, agenda, state), estimate, state)
