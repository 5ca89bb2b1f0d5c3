from pathlib import Path

import pytest

from cpsolve._explain.report import findings
from tests.explain.report.reading import Page


@pytest.fixture(autouse=True)
def patient_tracing(monkeypatch):
    """So that a busy machine writes the same report."""
    monkeypatch.setattr(findings, "TRACING_SECONDS", 60)


@pytest.fixture
def report(cli):
    def write(line, code=0):
        outcome = cli(f"report {line} --output r.html")
        assert outcome.code == code, outcome.err
        return Page(Path("r.html").read_text(encoding="utf-8"))

    return write
