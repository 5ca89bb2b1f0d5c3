"""Turns a Puzzle into a Task by running its rules on symbolic values."""
