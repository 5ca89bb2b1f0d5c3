from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.command import cli  # noqa: F401

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption(
        "--shared",
        type=Path,
        default=Path(__file__).parents[2] / "shared",
        help="the folder with other people's answers/, boards/ and pddl/ (default: ../shared)",
    )


@pytest.fixture(scope="session")
def shared(request):
    folder = request.config.getoption("--shared")
    if not folder.is_dir():
        pytest.skip(f"no shared boards and tasks at {folder}; name their folder with --shared=")
    return folder


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: takes more than a few seconds")
