"""Studies as NIfTI files, one for each volume."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from core.errors import InputError
from core.imaging.study import Study
from core.io import nifti
from core.io.writing import write_files
from core.task import UNATTENDED, Task


def convert(
    studies: Sequence[Study], folder: Path, task: Task = UNATTENDED
) -> tuple[list[Path], list[InputError]]:
    """Return the files written, and the reason for each volume that could not be read."""
    volumes = [(study, series) for study in studies for series in (*study.series, *study.masks)]
    problems: list[InputError] = []

    def files() -> Iterator[tuple[str, bytes]]:
        taken: set[str] = set()
        for index, (study, series) in enumerate(volumes):
            step = task.part(index / len(volumes), (index + 1) / len(volumes))
            try:
                data = [series.voxels.read(time, step) for time in range(series.time_points)]
            except InputError as error:
                problems.append(error)
                continue
            # Patients are told apart by number, so that no identifier ends up in a file name.
            prefix = (
                f"case{studies.index(study) + 1}_" if len(studies) > 1 and series.modality else ""
            )
            yield _free_name(prefix + series.name, taken), nifti.encode(data, series.geometry)

    written = write_files(folder, files(), sources=[series.source for _, series in volumes])
    if problems and not written:
        raise problems[0]
    return written, problems


def _free_name(wanted: str, taken: set[str]) -> str:
    stem = name = re.sub(r"[^\w+-]+", "_", wanted.replace("*", "star")).strip("_-")[:60] or "volume"
    number = 1
    while name.casefold() in taken:
        number += 1
        name = f"{stem}_{number}"
    taken.add(name.casefold())
    return f"{name}.nii.gz"
