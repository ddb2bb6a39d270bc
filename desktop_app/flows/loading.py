"""From a study to a case under review: its images, then its stored mask or a new analysis."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from core.errors import InputError, NotAnalyzable
from core.imaging.study import SequenceKind, Series, Study, Voxels, finest
from core.review.draft import Draft
from core.review.record import Record, Status
from core.review.review import Review, usual_reference
from core.segmentation.methods import DEFAULT_METHOD
from core.task import Task
from desktop_app.flows.checkout import Checkout, check_out
from desktop_app.flows.exhibits import stage_exhibits
from desktop_app.state.display import viewing_order
from desktop_app.state.notices import Notice
from desktop_app.state.scan import Scan
from desktop_app.state.session import Session

if TYPE_CHECKING:
    from core.analysis import Analysis
    from core.review.proposal import Proposal

READING_SHARE = 0.15
_MOST_WARNINGS = 2


@dataclass(frozen=True)
class Loaded:
    """What was done for a case before it was opened."""

    study: Study
    scans: Mapping[Voxels, Scan] = field(default_factory=dict)
    proposal: Proposal | None = None
    earlier: Analysis | None = None
    """The analysis of the mask that was stored then."""


def first_needed(study: Study) -> list[Series]:
    """Return the series to read before anything else, the one to show first."""
    return sorted(
        {*study.by_sequence.values(), usual_reference(study)},
        key=lambda s: (viewing_order(s), study.series.index(s)),
    )


def propose(study: Study, reference: Series, task: Task, **options: Any) -> Proposal:
    from core.analysis import analyze
    from core.review.proposal import Proposal

    return Proposal.of(analyze(study, task=task, **options), reference)


class Loader(QObject):
    settled = Signal()
    """The case has all it needs, and the processor is free for the next."""
    reopen_wanted = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._case, self._jobs, self._notices = session.case, session.jobs, session.notices
        self._checkout: Checkout | None = None

    def open(self, study: Study, loaded: Loaded | None = None) -> None:
        self._case.open(study, loaded.scans if loaded else {})
        self._post_warnings()
        self._read(
            first_needed(study), partial(self._check_out, None, partial(self._begin, loaded))
        )

    def close(self) -> None:
        self._jobs.cancel()
        self._check_in()
        if study := self._case.study:
            self._case.open(None)
            study.release()

    def show(self, series: Series) -> None:
        """Show a series, reading it first if that was cancelled or has not had its turn."""
        self._read([series], partial(self._session.display.show_series, series))

    def assign(self, series: Series, sequence: SequenceKind | None) -> None:
        study, current = self._case.study, self._case.current(series.voxels)
        if not (study and current) or current.sequence is sequence:
            return
        self._jobs.cancel()
        self._case.revise(study := study.with_sequence(current, sequence))
        review = self._case.review
        is_fixed = review and (review.status is not Status.NEW or review.record.summary.note)
        reference = review.reference if review and is_fixed else usual_reference(study)

        def remember() -> None:
            assert self._case.review
            read = ((self._case.scan(one), one.sequence) for one in self._case.series)
            self._case.review.remember_sequences({scan.key: kind for scan, kind in read if scan})
            self.analyze()

        self._read([current, *first_needed(study)], partial(self._check_out, reference, remember))

    def draw_on(self, series: Series) -> None:
        """Make ``series`` the reference of a case that has no mask yet."""
        self._jobs.cancel()
        self._check_out(series, self._finish)

    def open_mask(self, path: Path) -> None:
        def work(task: Task) -> Series:
            from core.io.masks import scan_mask

            return scan_mask(path, task)

        self._jobs.start(work, self.analyze)

    def analyze(self, mask: Series | None = None) -> None:
        """Analyze with the chosen method, or take ``mask`` as the mask."""
        self._jobs.cancel()
        self._notices.withdraw("analysis", "problem", "proposal")
        if study := self._case.study:
            start = partial(self._start_analysis, mask)
            then = (
                start
                if self._case.review
                else partial(self._check_out, None, partial(self._begin, None))
            )
            self._read(first_needed(study), then)

    def _post_warnings(self) -> None:
        warnings = self._case.study.warnings if self._case.study else ()
        lines = list(warnings[:_MOST_WARNINGS])
        if more := len(warnings) - len(lines):
            lines.append(f"And {more} more; 'falx info' lists them all.")
        if lines:
            self._notices.post(
                Notice(
                    "reading",
                    "\n".join(lines),
                    anonymous_text="Some images are missing. Press H to see which.",
                )
            )

    def _read(self, queue: Sequence[Series], then: Callable[[], None]) -> None:
        waiting = [s for s in queue if self._case.current(s.voxels) and not self._case.scan(s)]
        if not waiting:
            then()
            return
        series = waiting[0]

        def on_done(scan: Scan) -> None:
            self._case.add_scan(series, scan)
            self._read(waiting[1:], then)

        def on_error(error: InputError) -> None:
            if self._case.study and len(self._case.series) > 1:
                self._case.revise(rest := self._case.study.without(series, error))
                self._post_warnings()
                self._read([*waiting[1:], *first_needed(rest)], then)
            else:
                self.close()
                self._notices.report(error)

        self._jobs.start(lambda t: Scan.read(series, t.part(0, READING_SHARE)), on_done, on_error)

    def _check_out(self, reference: Series | None, then: Callable[[], None]) -> None:
        study, review = self._case.study, self._case.review
        assert study
        if review and reference and review.reference.voxels is reference.voxels:
            then()
            return

        def on_done(checkout: Checkout) -> None:
            self._check_in()
            self._checkout = checkout
            self._session.labels.adopt(checkout.styles)
            self._case.revise(checkout.study)
            checkout.review.on_record = partial(self._store, checkout.review)
            self._case.set_review(checkout.review)
            self._case.set_analysis(None)
            if checkout.problem:
                self._notices.report(checkout.problem, lead="Stored reviews are not shown. ")
            if not checkout.review.is_writable:
                text = "This case is open in another window, so it cannot be changed here."
                self._notices.offer("claim", text, "Try again", self.reopen_wanted.emit)
            self._read([*first_needed(checkout.study), checkout.review.reference], then)

        self._jobs.start(partial(check_out, self._session.autosave, study, reference), on_done)

    def _check_in(self) -> None:
        if checkout := self._checkout:
            checkout.review.editor.finish("Stroke")
            checkout.give_back()
            self._checkout = None

    def _store(self, review: Review, record: Record) -> None:
        if review.is_writable:
            self._session.autosave.save(record)
        self._case.review_changed.emit()

    def _begin(self, loaded: Loaded | None) -> None:
        study, review = self._case.study, self._case.review
        assert study and review
        if review.editor.steps or review.acceptance:
            self._resume(study, review, loaded.earlier if loaded else None)
        elif (
            loaded
            and loaded.proposal
            and loaded.proposal.analysis.reference.voxels is review.reference.voxels
        ):
            self._on_proposal(loaded.proposal)
        else:
            self._start_analysis(None)

    def _resume(self, study: Study, review: Review, earlier: Analysis | None) -> None:
        """Measure the stored mask, which is already on the screen."""
        if not review.editor.position:
            self._finish()
            return
        if (
            not self._session.display.user_has_moved
            and (center := review.editor.lesion_center()) is not None
        ):
            self._session.display.jump_to(center, by_user=False)
        draft, record = Draft.of(review), review.record

        def on_done(analysis: Analysis) -> None:
            if review.record.steps[: review.record.position] == record.steps[: record.position]:
                self._show(analysis, jump=False)
            self._finish()

        self._jobs.start(partial(draft.analysis, study, earlier), on_done)

    def _start_analysis(self, mask: Series | None) -> None:
        study, review = self._case.study, self._case.review
        assert study and review
        if mask and not review.editor.steps and not mask.shares_space_with(review.reference):
            fitting = [series for series in study.series if series.shares_space_with(mask)]
            if fitting:
                self._check_out(finest(fitting), partial(self._start_analysis, mask))
                return

        options = self._session.methods.choice.options()

        def work(task: Task) -> Proposal:
            return propose(
                study, review.reference, task.part(READING_SHARE, 1), mask=mask, **options
            )

        def on_error(error: InputError) -> None:
            self._notices.report(
                error, "analysis", "Not analyzed. " * isinstance(error, NotAnalyzable)
            )
            if isinstance(error, NotAnalyzable) and options["method"] == DEFAULT_METHOD:
                self._notices.hinted.emit("The Method tab has methods for other kinds of scan")
            self._finish()

        self._jobs.start(work, self._on_proposal, on_error)

    def _on_proposal(self, proposal: Proposal) -> None:
        review = self._case.review
        assert review
        if not review.is_writable and review.editor.steps:
            self._notices.hinted.emit("This case is open in another window")
        elif proposal.origin.is_automatic and (
            review.editor.holds_manual_work or review.acceptance
        ):
            text = "The automatic result is ready. Your mask has been kept."
            self._notices.offer(
                "proposal", text, "Replace my mask (can be undone)", partial(self._adopt, proposal)
            )
        else:
            self._adopt(proposal)
        self._session.methods.set_stages(stage_exhibits(proposal.analysis))
        self._finish()

    def _adopt(self, proposal: Proposal) -> None:
        assert self._case.review
        title = "Automatic result" if proposal.origin.is_automatic else "Imported mask"
        self._case.review.editor.replace(proposal.drawing, title, proposal.origin)
        self._show(proposal.analysis, jump=not proposal.origin.is_automatic)

    def _show(self, analysis: Analysis, *, jump: bool) -> None:
        self._case.set_analysis(analysis)
        lesions, display = analysis.findings.lesions, self._session.display
        if lesions and (jump or not display.user_has_moved):
            display.jump_to(lesions[0].center, by_user=False)

    def _finish(self) -> None:
        study, review = self._case.study, self._case.review
        assert study and review
        self._notices.withdraw("mask")
        origin = review.editor.origin
        if study.masks and review.status is Status.NEW and (not origin or origin.is_automatic):
            text = "A mask lies beside these images."
            self._notices.offer("mask", text, "Show it", partial(self.analyze, study.masks[0]))
        self._read(study.series, self.settled.emit)
