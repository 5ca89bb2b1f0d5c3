"""Facts worked out from a Task, which make the engines fast."""
