"""A labeled data set: a table of files and labels, or a folder for each class."""

import math
import os
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from core.errors import InputError
from core.imaging.study import Series, Study
from core.io.catalog import scan
from core.io.masks import scan_mask
from core.io.tables import Row, column_key, read_table
from core.task import Task

_LABEL = ("label", "class", "diagnosis", "grade", "category")
_FILE = ("file", "filename", "file_name", "path", "image", "case", "folder")
_GROUP = ("group", "patient", "patient_id", "subject", "subject_id")
_UNLABELED = {"", "unknown", "n/a", "#n/a", "na", "nan", "null", "-", "?"}
_LAYOUT = "Put a labels.csv with the columns file and label in it, or a folder for each class."


@dataclass(frozen=True, eq=False)
class LabeledCase:
    name: str
    label: str
    group: str
    """Cases of one group, such as a patient, stay on one side of a split. Empty if not given."""
    source: Path | Study | tuple[float, ...]
    """Its images, or the features that a table gives in their place."""
    mask: Path | None = None

    def open(self) -> tuple[Study, Series | None]:
        """Return the images and their mask. The voxels of a table's cases are not kept."""
        assert not isinstance(self.source, tuple)
        study = self.source if isinstance(self.source, Study) else scan([self.source]).only_study()
        return study, scan_mask(self.mask) if self.mask else next(iter(study.masks), None)


@dataclass
class LabeledSet:
    source: Path
    cases: list[LabeledCase] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def read_labeled(
    path: Path, *, label_column: str | None, features: Sequence[str], task: Task
) -> LabeledSet:
    """Read a table, or a folder. A table with a column for each of ``features`` needs no files."""
    if not path.exists():
        raise InputError(path, "no such file or folder", "Check the spelling of the path.")
    path = path.absolute()
    if path.is_dir():
        tables = [file for file in path.iterdir() if file.name.casefold() == "labels.csv"]
        if not tables:
            return _from_folders(path, task)
        path = tables[0]
    return _from_table(path, (column_key(label_column),) if label_column else _LABEL, features)


def _from_folders(root: Path, task: Task) -> LabeledSet:
    found = LabeledSet(root)
    for folder in sorted(root.iterdir()):
        if folder.is_dir() and not folder.name.startswith((".", "__")):
            catalog = scan([folder], task=task)
            found.warnings += map(str, catalog.unreadable)
            found.cases += (
                LabeledCase(f"{folder.name}/{study.name}", folder.name, study.patient.id, study)
                for study in catalog.studies
            )
    if not found.cases:
        raise InputError(root, "no labeled images found", _LAYOUT)
    return found


def _from_table(table: Path, label_columns: Sequence[str], features: Sequence[str]) -> LabeledSet:
    found = LabeledSet(table)
    spellings: dict[str, str] = {}
    seen: dict[Path, str] = {}
    unlabeled = []
    for row in read_table(table, label_columns):
        label = " ".join(unicodedata.normalize("NFKC", _first(row, label_columns)).split())
        label = label.removesuffix(".")
        if label.casefold() in _UNLABELED:
            unlabeled.append(str(row.line))
            continue
        label = spellings.setdefault(label.casefold(), label)
        name, group = _first(row, _FILE), _first(row, _GROUP).casefold()
        if all(feature in row.cells for feature in features):
            values = tuple(_number(table, row, feature) for feature in features)
            found.cases.append(LabeledCase(name or f"line {row.line}", label, group, values))
            continue
        file = _existing(table, row, name)
        if file not in seen:
            mask = _existing(table, row, row.cells["mask"]) if row.cells.get("mask") else None
            found.cases.append(LabeledCase(name, label, group, file, mask))
        if seen.setdefault(file, label) != label:
            cause = f"line {row.line} labels {name} as {label}, and an earlier one as {seen[file]}"
            raise InputError(table, cause, "Keep one of the two lines.")
    if unlabeled:
        lines = ", ".join(unlabeled[:5]) + (", ..." if len(unlabeled) > 5 else "")
        found.warnings.append(f"{table}: left out {len(unlabeled)} without a label (line {lines}).")
    return found


def _first(row: Row, columns: Sequence[str]) -> str:
    return next((row.cells[column] for column in columns if column in row.cells), "")


def _existing(table: Path, row: Row, name: str) -> Path:
    file = table.parent / name.replace("\\", "/")
    if not name or not os.path.exists(file):
        cause = f"line {row.line} names " + (f"{name}, which does not exist" if name else "no file")
        remedy = "In a column named file, give each path from the table's own folder."
        raise InputError(table, cause, remedy)
    return file


def _number(table: Path, row: Row, column: str) -> float:
    try:
        value = float(row.cells[column])
    except ValueError:
        value = math.nan
    if not abs(value) < 1e30:
        cause = f"line {row.line} has {row.cells[column]!r} for {column}"
        raise InputError(table, cause, "Write a number, with a point for decimals.")
    return value
