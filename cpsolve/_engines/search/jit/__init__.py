"""Runs kernels, written in an integers-only subset of Python, as machine code."""
