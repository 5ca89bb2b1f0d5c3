"""Reads boards as people type and save them. `cpsolve.boards` is the public face."""
