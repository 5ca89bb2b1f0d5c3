"""Writes CP-SAT models and runs the solver. Knows nothing of plans."""
