"""Readers for boards as people type and save them. A bad board raises ModelError."""

from cpsolve._formats.boards.grids import grid, tiles
from cpsolve._formats.boards.rush_hour import rush_hour
from cpsolve._formats.boards.sokoban import sokoban

__all__ = ["grid", "rush_hour", "sokoban", "tiles"]
