"""The worked solution: its tables (states, operators), its text (chapters), and its formats."""
