"""A reviewed case as files."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from core.analysis import Analysis
from core.errors import InputError
from core.imaging.labels import LabelStyle, default_style, labels_in
from core.imaging.study import Study
from core.io import nrrd, pictures
from core.io.writing import write_files
from core.reporting import results
from core.review.draft import Draft
from core.review.review import read_review
from core.review.workspace import Workspace
from core.task import Task


def export_draft(
    draft: Draft,
    study: Study,
    earlier: Analysis | None,
    styles: Mapping[int, LabelStyle],
    folder: Path,
    mask_format: str,
    task: Task,
) -> list[Path]:
    """Write what ``falx analyze`` does, and the mask also as ``nrrd`` or ``png`` if asked."""
    analysis = draft.analysis(study, earlier, task)
    styles = {v: styles.get(v) or default_style(v) for v in sorted(labels_in(draft.mask.data))}
    written = results.save(analysis, folder, more={"review": _details(draft, styles)})
    sources = [series.source for series in study.series]
    return written + write_files(folder, _extras(analysis, mask_format, styles), sources=sources)


def _details(draft: Draft, styles: Mapping[int, LabelStyle]) -> dict[str, Any]:
    record = draft.record
    return {
        "case_id": record.case_id,
        "status": record.summary.status,
        "source": draft.source,
        "note": record.summary.note,
        "labels": {label: style.name for label, style in styles.items()},
        "acceptances": [
            {
                "reviewer": one.reviewer,
                "time": one.time.isoformat(),
                "source": one.source,
                "method": one.method,
                "model": one.model,
                "no_lesion": one.is_no_lesion,
                "mask_sha256": one.mask.digest,
            }
            for one in record.acceptances
        ],
    }


def _extras(
    analysis: Analysis, mask_format: str, styles: Mapping[int, LabelStyle]
) -> Iterator[tuple[str, bytes]]:
    data = analysis.mask.data
    if mask_format == "nrrd":
        yield "segmentation.seg.nrrd", nrrd.encode_segmentation(analysis.mask, styles)
    elif mask_format == "png" and data.shape[2] > 1:
        for index in range(data.shape[2]):
            yield f"segmentation/{index + 1:04}.png", pictures.encode(data[:, :, index : index + 1])
    elif mask_format == "png" and not analysis.reference.is_picture:
        yield "segmentation.png", pictures.encode(data)


def export_case(
    study: Study, workspace: Workspace, folder: Path, mask_format: str, task: Task
) -> list[Path]:
    found = read_review(study, workspace, task.part(0, 0.2))
    if not found or not (found[1].editor.position or found[1].acceptance):
        cause = f"the workspace in {workspace.folder} has no mask for it"
        raise InputError(study.name, cause, "Open it in the window first, or use 'falx analyze'.")
    study, review = found
    styles = workspace.label_styles()
    return export_draft(
        Draft.of(review), study, None, styles, folder, mask_format, task.part(0.2, 1)
    )
