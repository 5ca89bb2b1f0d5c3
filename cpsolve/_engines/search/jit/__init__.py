"""Runs kernels, written in an integers-only subset of Python, as machine code.

Numba could compile the same loops, but importing it and loading one cached function takes many
times as long as this package needs with llvmlite alone, and most searches are over by then.
`python -m benchmarks.start_up` measures both.
"""
