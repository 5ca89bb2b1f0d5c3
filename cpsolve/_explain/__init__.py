"""Explains answers: state graphs, reports, checks of plans and proofs."""
