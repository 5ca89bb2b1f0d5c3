"""The engines. They know nothing of files, terminals or particular puzzles."""
