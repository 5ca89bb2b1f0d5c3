"""Readers for boards as people type and save them. A bad board raises ModelError."""

from cpsolve._boards.grids import grid, tiles
from cpsolve._boards.rush_hour import rush_hour
from cpsolve._boards.sokoban import sokoban

__all__ = ["grid", "rush_hour", "sokoban", "tiles"]
