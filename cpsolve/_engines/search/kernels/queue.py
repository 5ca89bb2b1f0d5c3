"""A priority queue of states that is fast when priorities repeat, and correct when they do not."""

from cpsolve._engines.search.jit.language import Ints, Record, Words, inline

RECENT = 4096
NEVER = 2**62  # as a cost or priority: more than any that is reached


class Queue(Record):
    """A binary heap of buckets, each a stack of states with the same priority and tie-break.

    Buckets and entries are numbered from 1, and recycled through lists.
    """

    size: int  # of the heap
    heap: Ints
    recent: Ints  # by a hash of its keys, a bucket that may have them
    buckets: int
    free_bucket: int
    priority: Words  # of each bucket; -1 if it is free
    tie: Ints
    top: Ints  # of each bucket: its newest entry, or the next free bucket
    entries: int
    free_entry: int
    state: Ints  # of each entry
    below: Ints
    bucket_room: int
    entry_room: int


@inline
def has_room(queue: Queue, more: int) -> bool:
    return queue.buckets + more < queue.bucket_room and queue.entries + more < queue.entry_room


@inline
def least(queue: Queue) -> int:
    return queue.priority[queue.heap[0]] if queue.size else NEVER


@inline
def precedes(queue: Queue, a: int, b: int) -> bool:
    if queue.priority[a] != queue.priority[b]:
        return queue.priority[a] < queue.priority[b]
    return queue.tie[a] < queue.tie[b]


def open_bucket(queue: Queue, priority: int, tie: int) -> int:
    bucket = queue.free_bucket
    if bucket:
        queue.free_bucket = queue.top[bucket]
    else:
        queue.buckets += 1
        bucket = queue.buckets
    queue.priority[bucket], queue.tie[bucket], queue.top[bucket] = priority, tie, 0
    at = queue.size
    queue.size += 1
    while at and precedes(queue, bucket, queue.heap[at - 1 >> 1]):
        queue.heap[at] = queue.heap[at - 1 >> 1]
        at = at - 1 >> 1
    queue.heap[at] = bucket
    return bucket


def close_first_bucket(queue: Queue) -> None:
    bucket = queue.heap[0]
    queue.priority[bucket], queue.top[bucket] = -1, queue.free_bucket
    queue.free_bucket = bucket
    queue.size -= 1
    last = queue.heap[queue.size]
    at = 0
    while 2 * at + 1 < queue.size:
        child = 2 * at + 1
        if child + 1 < queue.size and precedes(queue, queue.heap[child + 1], queue.heap[child]):
            child += 1
        if not precedes(queue, queue.heap[child], last):
            break
        queue.heap[at] = queue.heap[child]
        at = child
    queue.heap[at] = last


@inline
def push(queue: Queue, priority: int, tie: int, state: int) -> None:
    place = (priority ^ priority >> 12) + tie * 67 & RECENT - 1
    bucket = queue.recent[place]
    if not bucket or queue.priority[bucket] != priority or queue.tie[bucket] != tie:
        bucket = open_bucket(queue, priority, tie)
        queue.recent[place] = bucket
    entry = queue.free_entry
    if entry:
        queue.free_entry = queue.below[entry]
    else:
        queue.entries += 1
        entry = queue.entries
    queue.state[entry], queue.below[entry] = state, queue.top[bucket]
    queue.top[bucket] = entry


@inline
def pop(queue: Queue) -> int:
    bucket = queue.heap[0]
    entry = queue.top[bucket]
    queue.top[bucket] = queue.below[entry]
    if not queue.below[entry]:
        close_first_bucket(queue)
    queue.below[entry] = queue.free_entry
    queue.free_entry = entry
    return queue.state[entry]
