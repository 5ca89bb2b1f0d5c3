"""What every layer shares: errors, the question, the rules, the budget, progress and outcomes."""
