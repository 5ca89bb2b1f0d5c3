"""The CP-SAT engine: planning as a bounded-horizon constraint problem."""
