"""Admissible estimates of the cost to a goal, all derived from the task."""
