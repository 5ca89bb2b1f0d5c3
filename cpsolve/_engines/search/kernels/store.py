"""Numbers states in the order that they are first seen."""

from cpsolve._engines.search.kernels.successors import Batch
from cpsolve._native.language import Ints, Record, Words, inline, prefetch, wrapping_product

_ODD = 0x1E3779B97F4A7C15
_OTHER_ODD = 0x3F58476D1CE4E5B9
_SLOT_MASK = 2**31 - 1
_LOOKAHEAD = 24


class Store(Record):
    """A hash table with linear probing.

    A slot is 0, or holds a state's number plus 1. The bits above that are part of the state's
    digest, which spares most comparisons.
    """

    width: int
    count: int
    keys: Words  # the states
    slots: Ints
    bits: int  # there are 2 ** bits slots


@inline
def digest_of(key: Words, width: int) -> int:
    digest = 0
    for word in range(width):
        digest = wrapping_product(digest ^ key[word], _ODD)
        digest ^= digest >> 31
    return wrapping_product(digest, _OTHER_ODD)


@inline
def slot_of(store: Store, key: Words, digest: int, width: int) -> int:
    """The slot that holds the state, or else the empty one where it belongs."""
    mask = (1 << store.bits) - 1
    tag = digest & _SLOT_MASK & ~mask
    slot = digest >> 63 - store.bits
    while True:
        entry = store.slots[slot]
        if entry == 0:
            return slot
        if entry & ~mask == tag:
            known = store.keys[((entry & mask) - 1) * width :]
            difference = 0
            for word in range(width):
                difference |= known[word] ^ key[word]
            if not difference:
                return slot
        slot = slot + 1 & mask


@inline
def number_batch(store: Store, batch: Batch, width: int) -> None:
    """Give each state of the batch its number, adding those that are new."""
    mask = (1 << store.bits) - 1
    shift = 63 - store.bits
    for item in range(batch.size):
        digest = digest_of(batch.keys[item * width :], width)
        batch.digest[item] = digest
        prefetch(store.slots, digest >> shift)
    for item in range(batch.size):
        entry = store.slots[batch.digest[item] >> shift]
        prefetch(store.keys, max((entry & mask) - 1, 0) * width)
    count = store.count
    for item in range(batch.size):
        key = batch.keys[item * width :]
        digest = batch.digest[item]
        slot = slot_of(store, key, digest, width)
        if store.slots[slot] == 0:
            for word in range(width):
                store.keys[count * width + word] = key[word]
            count += 1
            store.slots[slot] = digest & _SLOT_MASK & ~mask | count
        batch.number[item] = (store.slots[slot] & mask) - 1
    store.count = count


def refill(store: Store, begin: int, end: int) -> None:
    """Enter stored states into fresh slots."""
    width = store.width
    mask = (1 << store.bits) - 1
    shift = 63 - store.bits
    for number in range(begin, end):
        ahead = min(number + _LOOKAHEAD, end - 1)
        prefetch(store.slots, digest_of(store.keys[ahead * width :], width) >> shift)
        digest = digest_of(store.keys[number * width :], width)
        slot = digest >> shift
        while store.slots[slot]:
            slot = slot + 1 & mask
        store.slots[slot] = digest & _SLOT_MASK & ~mask | number + 1


def find(store: Store, key: Words) -> int:
    """The number of a state, or -1."""
    slot = slot_of(store, key, digest_of(key, store.width), store.width)
    return (store.slots[slot] & (1 << store.bits) - 1) - 1
