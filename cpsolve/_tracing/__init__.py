"""From Python rules to a Task, by symbolic execution. docs/tracing.md gives the outline."""
