"""Falx from Python. These names are the whole public interface; see ``docs/python.md``."""

from os import PathLike
from pathlib import Path

from core.analysis import Analysis, analyze
from core.errors import InputError, NotAnalyzable
from core.imaging.study import Series, Study
from core.io.catalog import scan
from core.io.masks import scan_mask
from core.reporting import results

__all__ = ["InputError", "NotAnalyzable", "analyze", "open_mask", "open_study", "save"]

_Path = str | PathLike[str]


def open_study(
    *paths: _Path, stack: bool = False, spacing: tuple[float, float, float] | None = None
) -> Study:
    """Return the one case in these files, folders or zip archives."""
    return scan(map(Path, paths), stack=stack, spacing=spacing).only_study()


def open_mask(path: _Path) -> Series:
    """Return a mask for ``analyze(study, mask=...)``."""
    return scan_mask(Path(path).absolute())


def save(analysis: Analysis, folder: _Path) -> list[Path]:
    """Write the files that ``falx analyze`` writes, and return their paths."""
    return results.save(analysis, Path(folder))
