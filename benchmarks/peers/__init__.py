"""cpsolve beside clingo, Fast Downward and SymK, on the same tasks under the same limits."""
