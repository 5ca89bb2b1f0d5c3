"""The words that every layer shares: errors, limits, questions, rules and runs."""
