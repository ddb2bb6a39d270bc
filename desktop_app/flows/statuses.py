"""Finding each worklist entry's review in the workspace."""

import os
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import PurePath
from time import monotonic

from core.errors import InputError
from core.io.worklist import Entry, list_cases
from core.review.record import Summary
from core.review.review import find_reference
from core.review.workspace import Workspace
from core.task import Task
from desktop_app.state.session import Session

_BATCH_S = 0.3


@dataclass(frozen=True)
class _Known:
    keys: dict[Entry, str]
    summaries: dict[str, Summary]
    suspects: list[Entry]
    """Entries that may have a review, the likeliest first."""
    sought: set[str]
    """The keys of the reviews that may be among them."""


class Statuses:
    """Entries seen before are known by their location. Others are read in the background only to
    find a review whose folder has moved, or that was opened by way of another path.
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

    def _on_known(self, known: _Known) -> None:
        if review := self._session.case.review:
            known.summaries[review.record.key] = review.record.summary
        self._worklist.learn(known.keys | self._worklist.keys, known.summaries)
        self._identify(known.suspects, known.sought)

    def _identify(self, unknown: list[Entry], sought: set[str]) -> None:
        def on_done(keys: dict[Entry, str]) -> None:
            self._remember(
                {entry: key for entry, key in keys.items() if entry not in self._worklist.keys}
            )
            self._identify(unknown[len(keys) :], sought)

        if unknown and sought - set(self._worklist.keys.values()):
            self._jobs.start(partial(_by_content, unknown, self._workspace), on_done, _ignore)

    def _follow_review(self) -> None:
        review, entry = self._session.case.review, self._worklist.current
        if review and entry and (review.editor.steps or review.record.summary != Summary()):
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


def _by_location(entries: list[Entry], workspace: Workspace, _task: Task) -> _Known:
    locations, summaries = workspace.locations(), workspace.summaries()
    keys = {e: key for e in entries if (key := locations.get(e.location())) is not None}
    seen = [(*location.rsplit("|", 3)[:2], key) for location, key in locations.items() if key]
    lost = summaries.keys() - {key for path, _, key in seen if not path or os.path.exists(path)}
    at, inside = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for path, _name, key in seen:
        at[path].add(key)
        for parent in PurePath(path).parents:
            inside[str(parent)].add(key)
    unknown = [entry for entry in entries if entry not in keys]
    near = {}
    for entry in unknown:
        path = entry.paths[0]
        if found := at[os.path.dirname(path)].union(inside[path], *(at[p] for p in entry.paths)):
            near[entry] = found
    names = {name for _, name, key in seen if key in lost}
    others = sorted((e for e in unknown if e not in near), key=lambda e: e.name not in names)
    return _Known(keys, summaries, [*near, *(others if lost else ())], lost.union(*near.values()))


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
