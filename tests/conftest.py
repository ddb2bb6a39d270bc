import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from desktop_app.cli.main import main

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real scans."""
    if "FALX_TEST_DATA" not in os.environ:
        pytest.skip("FALX_TEST_DATA does not name a folder of real scans")
    return Path(os.environ["FALX_TEST_DATA"])


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def falx(capsys):
    """Run the command line in this process."""

    def run(*arguments):
        try:
            status = main(list(map(str, arguments)))
        except SystemExit as stop:
            status = stop.code
        outcome = Outcome(status, *capsys.readouterr())
        assert "unexpected" not in outcome.err
        return outcome

    return run
