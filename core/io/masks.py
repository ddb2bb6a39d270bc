"""Opening a file as a mask, whatever its name says."""

from pathlib import Path

from core.errors import InputError
from core.imaging.study import Series
from core.io import pictures
from core.io.catalog import scan
from core.io.files import Format, format_of, list_files, stem_of
from core.task import UNATTENDED, Task


def scan_mask(path: Path, task: Task = UNATTENDED) -> Series:
    """Return the mask in a NIfTI, DICOM SEG or picture file, or in a folder of picture slices."""
    files, _ = list_files(path, task)
    slices = [file for file in files if format_of(file) is Format.PICTURE]
    if slices:
        return pictures.scan(slices, stem_of(path), None, as_mask=True)
    study = scan([path], task=task).only_study()
    found = study.masks or study.series
    if len(found) > 1 or found[0].time_points > 1:
        raise InputError(path, "it holds several volumes", "Choose a file with one mask.")
    return found[0]
