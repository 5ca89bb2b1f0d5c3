"""From a model and a question to a replayed, labelled result."""
