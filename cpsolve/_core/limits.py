"""Sizes past which input is refused quickly. docs/limits.md lists them for users."""

MAX_VARIABLES = 10_000
MAX_VALUES = 100_000  # of one OneOf
MAX_MOVES = 200_000
MAX_PATHS = 20_000  # through one move or predicate
MAX_DECISIONS = 20_000  # along one path
MAX_CASES = 500_000  # in a whole puzzle
MAX_FIELD_MAGNITUDE = 10**15
MAX_MAGNITUDE = 2**61  # of any intermediate result, so that engines can use 64-bit integers
MAX_COST = 10**12
MAX_TABULATED_STATES = 100_000
MAX_EXACTLY = 100_000
MAX_JOBS = 256
MAX_SWEEP_CASES = 1_000_000
MAX_FILE_BYTES = 200 * 2**20
