"""Finding each worklist entry's review in the workspace."""

from contextlib import suppress
from functools import partial
from time import monotonic

from core.errors import InputError
from core.io.worklist import Entry, list_cases
from core.review.record import Summary
from core.review.review import find_reference
from core.review.workspace import Workspace
from core.task import Task
from desktop_app.state.session import Session

_BATCH_S = 0.3


class Statuses:
    """Entries seen before are known by their location. The others are read in the background,
    for as long as some review is unaccounted for: its folder may have moved.
    """

    def __init__(self, session: Session) -> None:
        self._session, self._worklist = session, session.worklist
        self._workspace = session.autosave.workspace
        self._jobs = session.background
        session.case.review_changed.connect(self._follow_review)

    def look_up(self) -> None:
        entries = list(self._worklist.entries)
        if len(entries) > 1:
            self._jobs.start(
                partial(_by_location, entries, self._workspace), self._on_known, _ignore
            )

    def _on_known(self, known: tuple[dict[Entry, str], dict[str, Summary], list[Entry]]) -> None:
        keys, summaries, unknown = known
        if review := self._session.case.review:
            summaries[review.record.key] = review.record.summary
        self._worklist.learn(keys | self._worklist.keys, summaries)
        self._identify(unknown, set(summaries))

    def _identify(self, unknown: list[Entry], reviewed: set[str]) -> None:
        def on_done(keys: dict[Entry, str]) -> None:
            self._remember(
                {entry: key for entry, key in keys.items() if entry not in self._worklist.keys}
            )
            self._identify(unknown[len(keys) :], reviewed)

        if unknown and reviewed - set(self._worklist.keys.values()):
            self._jobs.start(partial(_by_content, unknown, self._workspace), on_done, _ignore)

    def _follow_review(self) -> None:
        review, entry = self._session.case.review, self._worklist.current
        if review and entry and len(self._worklist.entries) > 1:
            key = review.record.key
            if self._worklist.keys.get(entry) != key:
                self._remember({entry: key})
            self._worklist.learn({}, {key: review.record.summary})

    def _remember(self, keys: dict[Entry, str]) -> None:
        self._worklist.learn(keys, {})

        def write() -> None:
            self._workspace.save_locations({entry.location(): key for entry, key in keys.items()})

        self._session.autosave.submit(write, write)


def _ignore(_: InputError) -> None:
    """A workspace that cannot be read is reported when a case is opened."""


def _by_location(
    entries: list[Entry], workspace: Workspace, _: Task
) -> tuple[dict[Entry, str], dict[str, Summary], list[Entry]]:
    locations = workspace.locations()
    keys = {e: key for e in entries if (key := locations.get(e.location())) is not None}
    familiar = {location.split("|")[-3] for location, key in locations.items() if key}
    unknown = sorted((e for e in entries if e not in keys), key=lambda e: e.name not in familiar)
    return keys, workspace.summaries(), unknown


def _by_content(entries: list[Entry], workspace: Workspace, task: Task) -> dict[Entry, str]:
    """Return the keys of as many of the first entries as a moment allows; empty for no review."""
    shapes, start, keys = workspace.shapes(), monotonic(), {}
    for entry in entries:
        keys[entry] = ""
        with suppress(InputError):
            parts = list_cases(entry, task).entries
            if len(parts) == 1 and (study := parts[0].study):
                found = find_reference(study.unread(), shapes, task)
                keys[entry] = found.fingerprint() if found else ""
        if monotonic() - start > _BATCH_S:
            break
    return keys
