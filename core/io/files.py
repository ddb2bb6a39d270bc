"""Finding files in folders and zip archives, and telling their formats apart."""

import os
import re
import zipfile
from collections.abc import Iterator
from enum import Enum, auto
from pathlib import Path
from typing import IO, cast

from core.errors import InputError, reading
from core.io import limits
from core.task import Task

File = Path | zipfile.Path
"""Archives are read in place, so that no copy of a patient's images is left on the disk."""


class Format(Enum):
    DICOM = auto()
    NIFTI = auto()
    PICTURE = auto()
    OTHER = auto()


_NIFTI = re.compile(r"\.(nii|hdr|img)(\.gz)?$", re.IGNORECASE)
_PICTURE = re.compile(r"\.(jpe?g|jfif|png|tiff?|bmp)$", re.IGNORECASE)
_DICOM = re.compile(r"\.(dcm|dicom|ima)$", re.IGNORECASE)
_SYSTEM_LITTER = re.compile(r"\.|__MACOSX$|Thumbs\.db$|desktop\.ini$", re.IGNORECASE)
_BARE_DICOM_STARTS = (b"\x02\x00", b"\x08\x00")
"""Old DICOM files have no preamble, and start with a tag of group 2 or 8."""


def open_binary(file: File) -> IO[bytes]:
    return file.open("rb")


def folder_of(file: File) -> File:
    return cast(File, file.parent)


def size_of(file: File) -> int:
    return file.stat().st_size if isinstance(file, Path) else file.root.getinfo(file.at).file_size


def stem_of(file: File) -> str:
    """Return the name without its format's ending, which may be double."""
    return _NIFTI.sub("", _PICTURE.sub("", _DICOM.sub("", file.name)))


def natural_order(text: object) -> list[str | int]:
    """Return a sort key that puts ``2`` before ``10``."""
    parts = re.split(r"(\d+)", str(text).casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def format_of(file: File) -> Format:
    with reading(file, "a readable file"), open_binary(file) as stream:
        start = stream.read(132)
    if start[128:] == b"DICM":
        return Format.DICOM
    if _NIFTI.search(file.name):
        return Format.NIFTI
    if _PICTURE.search(file.name):
        return Format.PICTURE
    if _DICOM.search(file.name) or start.startswith(_BARE_DICOM_STARTS):
        return Format.DICOM
    return Format.OTHER


def list_files(path: Path, task: Task) -> tuple[list[File], list[InputError]]:
    """Return the files that ``path`` stands for, and the folders or archives that did not open."""
    if not path.exists():
        raise InputError(path, "no such file or folder", "Check the spelling of the path.")
    root = path.parent if path.name.upper() == "DICOMDIR" else path
    files: list[File] = []
    problems: list[InputError] = []
    for found in _walk(root, problems, task) if root.is_dir() else [root]:
        if found.suffix.lower() != ".zip":
            files.append(found)
        else:
            try:
                files += _members(found)
            except InputError as error:
                problems.append(error)
        if len(files) > limits.MAX_FILES:
            raise limits.too_many_files(path)
    return sorted(files, key=natural_order), problems


def _walk(root: Path, problems: list[InputError], task: Task) -> Iterator[Path]:
    pending, seen = [root], set()
    while pending:
        folder = pending.pop()
        task.report(0, "Looking for files")
        if folder.resolve() in seen:
            continue
        seen.add(folder.resolve())
        try:
            with reading(folder, "a readable folder"), os.scandir(folder) as entries:
                for entry in entries:
                    if _SYSTEM_LITTER.match(entry.name):
                        continue
                    if entry.is_dir():
                        pending.append(folder / entry.name)
                    elif entry.is_file() or entry.is_symlink():
                        yield folder / entry.name
        except InputError as error:
            problems.append(error)


def _members(path: Path) -> list[zipfile.Path]:
    with reading(path, "a zip archive"):
        root = zipfile.Path(path)
    members = root.root.infolist()
    if any(member.flag_bits & 1 for member in members):
        raise InputError(path, "the archive has a password", "Unpack it and open the folder.")
    return [
        root / member.filename
        for member in members
        if not member.is_dir()
        and not any(map(_SYSTEM_LITTER.match, member.filename.removeprefix("./").split("/")))
    ]
