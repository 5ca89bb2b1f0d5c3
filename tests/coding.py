"""A state's codes, variable by variable."""


def decoded(layout, state):
    return [field._decode(code) for field, code in zip(layout.scalars, state, strict=True)]


def is_arranged(layout, state):
    """Whether no Permutation holds a value twice."""
    return all(len({state[i] for i in p}) == len(p) for p in layout.permutations.values())
