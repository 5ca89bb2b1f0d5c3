"""CP-SAT and the invariant search import OR-Tools from two threads."""

import subprocess
import sys

import pytest

# The package is held up as it is while it loads its DLLs on Windows.
RACE = """
import sys, threading, time
from importlib.machinery import SourceFileLoader

begun, order, execute = threading.Event(), [], SourceFileLoader.exec_module

def slowly(loader, module):
    if module.__name__ == "ortools":
        begun.set()
        time.sleep(0.5)
    execute(loader, module)
    order.append(module.__name__)

SourceFileLoader.exec_module = slowly
import cpsolve._core.run, cpsolve._sat.formula
threading.Thread(target=__import__, args=["ortools"]).start()
begun.wait()
__import__(sys.argv[1])
print(next(name for name in order if name.startswith("ortools")))
"""


@pytest.mark.parametrize("module", ["cpsolve._sat.linear", "cpsolve._sat.solver"])
def test_no_part_of_or_tools_is_imported_before_its_libraries_are_loaded(module):
    done = subprocess.run([sys.executable, "-c", RACE, module], capture_output=True, text=True)
    assert done.stdout.strip() == "ortools", done.stderr
