"""A labeled set as one paper's features, with groups that keep patients and copies together."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from skimage.transform import resize

from core.classification.cases import sequence_of, telling_slices
from core.classification.descriptors import FEATURE_NAMES, describe_slice
from core.classification.stored import UNKNOWN_SEQUENCE
from core.errors import InputError
from core.imaging.geometry import Array
from core.imaging.study import Series, Voxels
from core.imaging.volume import bounding_box
from core.io.labeled import LabeledCase, LabeledSet, read_labeled
from core.segmentation.working import WorkingScan, clearest_series, from_series
from core.task import UNATTENDED, Task

FEWEST_GROUPS = 4
_COPY_CORRELATION = 0.95
_MOST_WARNINGS = 5


@dataclass(frozen=True, eq=False)
class Dataset:
    paper: str
    cases: list[LabeledCase]
    features: Array
    """A row for each slice. A volume has several, which follow one another."""
    case_of: Array
    """For each row."""
    groups: Array
    """For each case."""
    sequences: list[str]
    planes: list[str]
    warnings: list[str]

    @property
    def labels(self) -> Array:
        return np.array([case.label for case in self.cases])


def slices_of(case: LabeledCase, task: Task) -> tuple[list[WorkingScan], Series | None]:
    """Return the slices that stand for a case, and its mask."""
    study, mask = case.open()
    series = clearest_series(study)
    own = replace(series, voxels=Voxels(series.voxels.read))  # Its voxels are freed with it.
    return telling_slices(from_series(own, task)), mask


def load_dataset(
    path: Path, paper: str, label_column: str | None = None, task: Task = UNATTENDED
) -> Dataset:
    """Describe each case. One that cannot be read or described is left out, with a warning."""
    labeled = read_labeled(
        path, label_column=label_column, features=FEATURE_NAMES[paper], task=task.part(0, 0.05)
    )
    _require_classes(labeled, labeled.cases, np.arange(len(labeled.cases)))
    cases, rows, prints, problems = [], [], [], []
    sequences, planes = set(), set()
    for index, case in enumerate(labeled.cases):
        done = 0.05 + 0.95 * index / len(labeled.cases)
        task.report(done, f"Describing {case.name}")
        if isinstance(case.source, tuple):
            cases.append(case)
            rows.append([np.array(case.source)])
            sequences, planes = {UNKNOWN_SEQUENCE}, {"axial", "coronal", "sagittal"}
            continue
        try:
            slices = slices_of(case, replace(task, on_progress=None))[0]
        except InputError as error:
            problems.append(str(error))
            continue
        described = [row for one in slices if (row := describe_slice(one, paper)) is not None]
        if not described:
            problems.append(f"{case.name}: it shows no two hemispheres.")
            continue
        cases.append(case)
        rows.append(described)
        prints.append(_fingerprint(slices[0]))
        sequences.add(sequence_of(slices[0]))
        planes.add(slices[0].plane)
    warnings = [*labeled.warnings, *problems[:_MOST_WARNINGS]]
    if problems:
        warnings.append(f"Left out {len(problems)} of {len(labeled.cases)} cases as unusable.")
    if not all(case.group for case in cases):
        warnings.append(
            "Not every case names its patient, so only near copies could be kept together. "
            "If patients repeat, accuracy is overstated: add a group column to labels.csv."
        )
    groups = _groups(cases, prints)
    _require_classes(labeled, cases, groups, "".join(problems[:1]))
    case_of = np.repeat(np.arange(len(cases)), list(map(len, rows)))
    features = np.concatenate(rows)
    return Dataset(
        paper, cases, features, case_of, groups, sorted(sequences), sorted(planes), warnings
    )


def _fingerprint(scan: WorkingScan) -> Array:
    """Return the brain's coarse pattern, of unit length. A copy at another size has the same."""
    box = bounding_box(scan.brain) or ()
    pattern = np.where(scan.brain, scan.head, scan.scale[0])[box][..., 0]
    small = resize(pattern, (16, 16), anti_aliasing=True).ravel()
    small -= small.mean()
    return np.asarray(small / (np.linalg.norm(small) or 1), np.float32)


def _groups(cases: list[LabeledCase], prints: list[Array]) -> Array:
    """Number the cases so that those of a patient, and else near copies, share a number."""
    if not cases:
        return np.empty(0, int)
    first: dict[object, int] = {}
    links = [(i, first.setdefault(case.group or case.source, i)) for i, case in enumerate(cases)]
    patterns = np.array(prints)
    for index, pattern in enumerate(patterns):
        if not cases[index].group:
            links += (
                (index, int(j)) for j in np.flatnonzero(patterns @ pattern > _COPY_CORRELATION)
            )
    graph = csr_array((np.ones(len(links)), tuple(np.transpose(links))), (len(cases),) * 2)
    return np.asarray(connected_components(graph, directed=False)[1])


def _require_classes(
    labeled: LabeledSet, cases: list[LabeledCase], groups: Array, problem: str = ""
) -> None:
    pairs = {(case.label, group) for case, group in zip(cases, groups.tolist(), strict=True)}
    counts = Counter(label for label, _ in pairs)
    if len(counts) < 2 or min(counts.values()) < FEWEST_GROUPS:
        found = ", ".join(f"{counts[label]} of {label}" for label in sorted(counts)[:8]) or "none"
        remedy = f"Give at least two classes, each with {FEWEST_GROUPS} patients or more. {problem}"
        raise InputError(labeled.source, f"too few distinct usable cases ({found})", remedy)
