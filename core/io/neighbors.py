"""The files beside a single slice that would complete it to a volume."""

import re
from contextlib import suppress
from pathlib import Path

from core.errors import InputError
from core.io import pictures
from core.io.dicom.instance import read_instance
from core.io.dicom.tags import Memo
from core.io.files import Format, format_of, natural_order
from core.task import Task

_FEWEST_PICTURES = 3
_MOST_NEIGHBORS = 5000


def _beside(path: Path) -> list[Path]:
    files = [other for other in path.parent.iterdir() if other.is_file()] if path.is_file() else []
    return sorted(files, key=natural_order) if len(files) <= _MOST_NEIGHBORS else []


def rest_of_series(path: Path, task: Task) -> list[Path]:
    """Return the DICOM files of the same series, ``path`` included; none if it is alone."""
    memo: Memo = {}
    keys = {}
    for other in _beside(path):
        task.report(0, "Looking for the other slices")
        with suppress(InputError):
            if format_of(other) is Format.DICOM:
                instance = read_instance(other, memo)
                keys[other] = instance.patient, instance.study_uid, instance.series_key
    found = [other for other, key in keys.items() if key == keys.get(path)]
    return found if len(found) > 1 else []


def rest_of_stack(path: Path) -> list[Path]:
    """Return the pictures named like ``path`` but for their numbers, if all have one size."""

    def pattern(file: Path) -> str:
        return re.sub(r"\d+", "0", file.name.casefold())

    found = [other for other in _beside(path) if pattern(other) == pattern(path)]
    if len(found) < _FEWEST_PICTURES:
        return []
    try:
        pictures.scan(found, "", None, as_mask=False)
    except InputError:
        return []
    return found
