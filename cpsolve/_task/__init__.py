"""The Task: a puzzle as immutable data, which engines analyse and encode."""
