"""The engines by name, each imported only when it is chosen."""

from importlib import import_module

from cpsolve._core.errors import CpsolveError, suggestion
from cpsolve._engines.base import Engine

DEFAULT_ENGINE = "cpsat"

ENGINES = {
    "cpsat": ("cpsat.engine", "CpSatEngine"),
    "search": ("search.engine", "SearchEngine"),
    "dfs": ("dfs", "DepthFirstEngine"),
    "constraint": ("constraint", "ConstraintEngine"),
    "auto": ("auto", "AutoEngine"),
}


def engine_named(name: str) -> type[Engine]:
    if name not in ENGINES:
        advice = suggestion(str(name), ENGINES) or f" Choose from {', '.join(ENGINES)}."
        raise CpsolveError(f"there is no engine {name!r}.{advice}")
    module, engine = ENGINES[name]
    found: type[Engine] = getattr(import_module(f"cpsolve._engines.{module}"), engine)
    return found
