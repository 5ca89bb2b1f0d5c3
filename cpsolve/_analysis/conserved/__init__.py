"""Proofs that no plan exists, by a weighted sum of the state that moves cannot change.

`quantity`, `regions`, `shuffles`, `spreads` and `checker` decide whether a proof holds, and use no
solver. `finder` proposes weights with `lattice` and `one_way`; a mistake there can only lose a
proof. `statements` and `wording` put one into words.
"""
