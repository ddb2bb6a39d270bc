"""Scoring mask files, or folders of them, against their references."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from core.errors import InputError
from core.evaluation.metrics import Score, score
from core.imaging.geometry import clipped, union
from core.imaging.labels import Region
from core.imaging.masks import load_mask, place_mask
from core.imaging.resampling import resample
from core.imaging.volume import trimmed
from core.io import names
from core.io.files import Format, format_of, list_files, stem_of
from core.io.masks import scan_mask
from core.task import UNATTENDED, Task


@dataclass(frozen=True)
class Evaluation:
    cases: dict[str, dict[Region, Score]]
    unpaired: tuple[str, ...]
    """Cases found on one side only."""


def evaluate(predictions: Path, references: Path, task: Task = UNATTENDED) -> Evaluation:
    """Score one file against another, or each case of a folder against that of the same name."""
    found, true = _masks_by_case(predictions, task), _masks_by_case(references, task)
    if len(found) == len(true) == 1:
        found = dict(zip(true, found.values(), strict=True))
    paired = [case for case in true if case in found]
    if not paired:
        cause = f"none of its cases has a namesake in {references}"
        raise InputError(predictions, cause, "Name each mask, or its folder, after its case.")
    cases = {}
    for index, case in enumerate(paired):
        task.report(index / len(paired), f"Scoring {case}")
        cases[case] = _score_files(found[case], true[case])
    return Evaluation(cases, tuple(sorted(found.keys() ^ true.keys())))


def _score_files(prediction_file: Path, reference_file: Path) -> dict[Region, Score]:
    prediction, reference = scan_mask(prediction_file), scan_mask(reference_file)
    if not (prediction.geometry.has_orientation and reference.geometry.has_orientation):
        return score(place_mask(prediction, reference), load_mask(reference))
    found, true = load_mask(prediction), load_mask(reference)
    shared = clipped(true.geometry.box_around(found.geometry), true.geometry.shape)
    if any(part.stop <= part.start for part in shared):
        cause = f"it does not lie in the same place as {reference_file}"
        raise InputError(prediction_file, cause, "Check that both masks are of one scan.")
    # A cropped reference is widened, or what was predicted beyond it would go uncounted.
    boxes = (true.geometry.box_around(mask.geometry) for mask in (true, trimmed(found)))
    grid = true.geometry.cropped(union(*boxes))
    return score(resample(found, grid, smooth=False), resample(true, grid, smooth=False))


def _masks_by_case(path: Path, task: Task) -> dict[str, Path]:
    if not path.is_dir():
        scan_mask(path)
        return {names.case_name(stem_of(path)) or path.absolute().parent.name: path}
    files = [
        file
        for file in list_files(path.absolute(), task)[0]
        if isinstance(file, Path)
        and format_of(file) in (Format.NIFTI, Format.NRRD, Format.PICTURE)
        and not file.name.lower().startswith(("brain_mask.", "asymmetry."))
        and not file.name.lower().endswith((".img", ".img.gz"))
    ]
    files = [file for file in files if names.names_a_mask(stem_of(file))] or files
    if not files:
        raise InputError(path, "no masks found", "Choose NIfTI or PNG masks, or a folder of them.")
    cases = defaultdict(list)
    for file in files:
        cases[names.case_name(stem_of(file)) or file.parent.name].append(file)
    for case, same in cases.items():
        if len(same) > 1:
            cause = f"{same[0]} and {same[1]} are both masks of {case}"
            raise InputError(path, cause, "Keep one mask for each case in the folder.")
    return {case: same[0] for case, same in cases.items()}
