"""Search over the rules as they are, which accepts any Python and needs no Task."""
