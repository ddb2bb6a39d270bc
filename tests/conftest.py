import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from core.analysis import analyze
from core.demo.phantom import make_phantom
from core.imaging.resampling import reorient
from core.review.workspace import Workspace
from desktop_app.cli.main import main
from tests.builders import save_nifti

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


@pytest.fixture(autouse=True)
def workspace(tmp_path_factory, monkeypatch):
    """An empty workspace, so that no test meets the user's own."""
    monkeypatch.setenv("FALX_WORKSPACE", str(tmp_path_factory.mktemp("workspace")))
    return Workspace()


@pytest.fixture(scope="session")
def phantom():
    """The demo study and its true mask."""
    return make_phantom()


@pytest.fixture(scope="session")
def phantom_analysis(phantom):
    return analyze(phantom[0])


@pytest.fixture(scope="session")
def phantom_folder(phantom, tmp_path_factory):
    """The demo study as NIfTI files, stored LPS."""
    folder = tmp_path_factory.mktemp("case") / "head"
    for series in phantom[0].series:
        save_nifti(folder / f"head_{series.sequence}.nii.gz", reorient(series.load(), "LPS"))
    return folder
