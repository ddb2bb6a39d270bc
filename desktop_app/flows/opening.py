"""From paths to a worklist, and from one of its entries to the open case."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from core.errors import InputError
from core.imaging.study import Series, Study
from core.io.names import names_a_mask
from core.io.worklist import Entry, Listing, list_cases
from core.task import Task
from desktop_app.flows.ahead import Ahead
from desktop_app.flows.loading import Loader
from desktop_app.flows.reading import READING_SHARE
from desktop_app.flows.statuses import Statuses
from desktop_app.state.session import Session


class Opener:
    def __init__(self, session: Session, loader: Loader) -> None:
        self._session, self._loader = session, loader
        self._jobs, self._worklist = session.jobs, session.worklist
        self._ahead, self._statuses = Ahead(session), Statuses(session)
        self.request = Entry("", ())
        loader.settled.connect(self._ahead.load_next)
        loader.reopen_wanted.connect(self.reopen)

    def open_paths(self, paths: Sequence[Path]) -> None:
        self.open(Entry("", tuple(str(path.absolute()) for path in paths)))

    def open(self, request: Entry) -> None:
        """Open what ``request`` names. If nothing there can be read, the open case stays."""
        self._jobs.cancel()
        self._jobs.start(partial(_list, request), partial(self._on_request, request))

    def open_demo(self) -> None:
        def work(task: Task) -> Listing:
            from core.demo.phantom import demo_study

            study = demo_study(task.part(0, READING_SHARE))
            return Listing([Entry(study.name, ("",), study=study)])

        self._jobs.cancel()
        self._jobs.start(work, partial(self._show_listing, Entry("", ())))

    def open_entry(self, entry: Entry) -> None:
        self._session.notices.start_over()
        loaded = self._ahead.take(entry)
        self._loader.close()
        self._worklist.select(entry)
        if loaded:
            self._loader.open(loaded.study, loaded)
        elif entry.study:
            self._loader.open(entry.study)
        else:
            self._jobs.start(partial(_list, entry), partial(self._on_entry, entry))

    def step(self, cases: int) -> None:
        if entry := self._worklist.neighbor(cases):
            self.open_entry(entry)
        elif len(self._worklist.entries) > 1:
            self._session.notices.hinted.emit(
                f"This is the {'last' if cases > 0 else 'first'} case"
            )

    def reopen(self, spacing: tuple[float, ...] | None = None) -> None:
        """Open the current case again, with another scale for its pictures if one is given."""
        if study := self._session.case.study:
            if spacing and (review := self._session.case.review):
                review.remember_spacing(spacing)
            self._session.notices.start_over()
            self._loader.close()
            self._loader.open(study.with_spacing(spacing) if spacing else study)

    def close(self) -> None:
        self._session.notices.start_over()
        self._session.background.cancel()
        self._ahead.take(None)
        self._loader.close()
        self._worklist.reset([])

    def _on_request(self, request: Entry, listing: Listing) -> None:
        study = listing.entries[0].study
        if self._session.case.review and study and len(listing.entries) == len(study.series) == 1:
            only = study.series[0]
            if only.has_labels or names_a_mask(only.name):
                self._loader.analyze(only)
                return
        self._session.recent.add(list(map(Path, request.paths)))
        self._show_listing(request, listing)
        if not request.stack:
            self._offer_volume(request, listing.entries[0], study)

    def _show_listing(self, request: Entry, listing: Listing) -> None:
        self._session.background.cancel()
        self._loader.close()
        self.request = request
        self._worklist.reset(listing.entries)
        self._statuses.look_up()
        self.open_entry(self._worklist.rows[0])
        self._report_unreadable(listing)

    def _on_entry(self, entry: Entry, listing: Listing) -> None:
        if len(listing.entries) == 1 and (study := listing.entries[0].study):
            self._loader.open(study)
            return
        parts = [replace(part, name=f"{entry.name}/{part.name}") for part in listing.entries]
        self._worklist.expand(entry, parts)
        self._statuses.look_up()
        self.open_entry(parts[0])
        self._report_unreadable(listing)

    def _report_unreadable(self, listing: Listing) -> None:
        if count := len(listing.unreadable):
            lead = f"{count} files were left out, the first being " * (count > 1)
            self._session.notices.report(listing.unreadable[0], "left out", lead)

    def _offer_volume(self, request: Entry, first: Entry, study: Study | None) -> None:
        """Offer the rest of a single DICOM slice's series, or numbered pictures as a stack."""
        series: Series | None = study.series[0] if study else None
        if series and not series.geometry.is_slice:
            return
        source = Path(series.source if series else first.paths[0])
        is_dicom = bool(series and not series.is_picture)

        def work(task: Task) -> list[Path]:
            from core.io.neighbors import rest_of_series, rest_of_stack

            if is_dicom:
                return rest_of_series(source, task) if request.paths == (str(source),) else []
            return rest_of_stack(source)

        def offer(files: list[Path]) -> None:
            whole = replace(request, paths=tuple(map(str, files)), stack=not is_dicom)
            if is_dicom:
                text, button = f"This is one of {len(files)} files of its series.", "Open all"
            else:
                text = f"{len(files)} numbered pictures of one size lie in this folder."
                button = "Open as a stack"
            if files:
                self._session.notices.offer("volume", text, button, partial(self.open, whole))

        def ignore(_: InputError) -> None:
            """The slice itself is open, and nothing more was asked for."""

        self._session.background.start(work, offer, ignore)


def _list(entry: Entry, task: Task) -> Listing:
    return list_cases(entry, task.part(0, READING_SHARE))
