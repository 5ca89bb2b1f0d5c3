"""The long cross-check: python -m tests.crosscheck --puzzles 50000"""

import argparse
import gc
import os
import signal
import sys
import time
import traceback
import warnings
from collections import Counter, defaultdict
from contextlib import suppress
from functools import partial
from math import inf
from multiprocessing import Pool

from benchmarks.harness import markdown_table
from cpsolve._core.question import Scope
from cpsolve._engines.cpsat.engine import CpSatEngine
from cpsolve._engines.cpsat.levers import Levers
from cpsolve._engines.registry import ENGINES
from tests.crosscheck.agreement import OutOfTime, assert_agrees, assert_task_matches_rules
from tests.crosscheck.generator import FAMILIES
from tests.crosscheck.reference import PATH_BUDGET, Graph, answer
from tests.crosscheck.shrinking import shrink
from tests.crosscheck.strategies import make_case

_BATCH = 50
_MOST_SHOWN = 5
_TRACER = "tracer"
_OUT_OF_TIME = "out of time"
_SECONDS_A_QUESTION = 5


class _EagerCpSat(CpSatEngine):
    """Generated puzzles are too easy to reach the dear analyses unless those start at once."""

    levers = Levers(patience=0)


def main():
    arguments = _parser().parse_args()
    engines = arguments.engines.split(",")
    seeds = range(arguments.seed, arguments.seed + arguments.puzzles)
    batches = [seeds[first : first + _BATCH] for first in range(0, len(seeds), _BATCH)]
    totals, failures = Counter(), []
    deadline = time.monotonic() + 60 * arguments.minutes
    with Pool(arguments.jobs, initializer=_start_worker) as pool, suppress(KeyboardInterrupt):
        run_batch = partial(_run_batch, engines, arguments.family)
        for counts, failed in pool.imap_unordered(run_batch, batches):
            totals.update(counts)
            failures += failed
            if sys.stderr.isatty():
                print(f"{totals['puzzles']:,} checked", end="\r", file=sys.stderr)
            if time.monotonic() > deadline:
                break
    _print_totals(totals, failures, engines)
    kinds = defaultdict(list)
    for seed, part, kind in failures:
        kinds[part, kind].append(seed)
    for (part, kind), failed in kinds.items():
        print(f"\n{part}: {kind}, with seeds {failed[:20]}", flush=True)
    wrong = [(part, kind) for part, kind in kinds if kind != _OUT_OF_TIME]
    for part, kind in wrong[:_MOST_SHOWN]:
        _print_failure(min(kinds[part, kind]), arguments.family, part, kind)
    return 1 if wrong else 0


def _parser():
    parser = argparse.ArgumentParser(prog="python -m tests.crosscheck", description=__doc__)
    parser.add_argument("--puzzles", type=int, default=1000)
    parser.add_argument("--minutes", type=float, default=inf, help="stop after this long")
    parser.add_argument("--seed", type=int, default=0, help="of the first puzzle")
    parser.add_argument("--engines", default=",".join(ENGINES), help="default: %(default)s")
    parser.add_argument("--family", choices=FAMILIES)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    return parser


def _start_worker():
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C ends the run and prints its totals
    gc.freeze()


def _run_batch(engines, family, seeds):
    counts, failures = Counter(), []
    for seed in seeds:
        began = time.process_time()
        sample, question = make_case(seed, family)
        plans = answer(sample.graph, question)
        counts["puzzles"] += 1
        counts["unsolvable"] += not sample.graph.goals
        counts["long"] += any(len(route.moves) >= 3 for route in plans)
        counts["several"] += len(plans) > 1
        counts["generator"] += time.process_time() - began
        for part in (_TRACER, *engines):
            began = time.process_time()
            error = _fault(sample, question, part, seed)
            counts[part] += time.process_time() - began
            if error is not None:
                failures.append((seed, part, _kind(error)))
                if part == _TRACER:
                    break
    return counts, failures


def _fault(sample, question, part, seed):
    """Each puzzle is either listed or counted, which gives the most variety for the time."""
    try:
        if part != _TRACER:
            mode = "count" if seed % 3 == 0 and question.scope is not Scope.ONE else "list"
            engine = _EagerCpSat if part == "cpsat" and seed % 2 else part
            assert_agrees(sample, question, engine, [mode], _SECONDS_A_QUESTION)
        elif sample.problem and seed % 8 == 0:
            assert_task_matches_rules(sample)
    except Exception as error:
        return error
    return None


def _kind(error):
    if isinstance(error, OutOfTime):
        return _OUT_OF_TIME
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} at {os.path.basename(place.filename)}:{place.lineno}"


def _print_totals(totals, failures, engines):
    late = Counter(part for _, part, kind in failures if kind == _OUT_OF_TIME)
    wrong = Counter(part for _, part, kind in failures if kind != _OUT_OF_TIME)
    print(
        f"{totals['puzzles']:,} puzzles: {totals['unsolvable']:,} unsolvable, "
        f"{totals['long']:,} with plans of 3 moves or more, "
        f"{totals['several']:,} with several plans. {wrong.total():,} disagreements.\n"
    )
    header = ["Part", "Disagreements", f"No answer in {_SECONDS_A_QUESTION} s", "CPU seconds"]
    parts = ("generator", _TRACER, *engines)
    print(markdown_table(header, [(p, wrong[p], late[p], round(totals[p])) for p in parts]))


def _print_failure(seed, family, part, kind):
    sample, question = make_case(seed, family)

    def still_fails(smaller):
        try:
            smaller.graph = Graph(smaller.rules, 200)
            answer(smaller.graph, question, 10 * PATH_BUDGET)
        except Exception:
            return False
        error = _fault(smaller, question, part, seed)
        return error is not None and _kind(error) == kind

    with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
        sample = shrink(sample, still_fails)
    error = _fault(sample, question, part, seed)
    print(f"\n{part}, --seed {seed}: {kind}: {error}\n{question}\n{sample}", flush=True)


if __name__ == "__main__":
    sys.exit(main())
