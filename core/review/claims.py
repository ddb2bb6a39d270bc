"""The right of one window to edit a case."""

import sqlite3

from core.review.workspace import Workspace


class Claim:
    """An exclusive lock on an empty file, which the system releases when its process dies.

    Where no lock can be made the claim is granted; the revision check of
    :meth:`Workspace.save` still keeps two windows from overwriting each other.
    """

    def __init__(self, workspace: Workspace, key: str) -> None:
        self.is_granted = True
        self._lock: sqlite3.Connection | None = None
        try:
            workspace.folder.mkdir(0o700, parents=True, exist_ok=True)
            (folder := workspace.folder / "claims").mkdir(exist_ok=True)
            self._lock = sqlite3.connect(folder / key, timeout=0, check_same_thread=False)
            self._lock.execute("PRAGMA journal_mode = OFF")
            self._lock.execute("BEGIN EXCLUSIVE")
        except (OSError, sqlite3.Error) as error:
            self.is_granted = getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY
            self.release()

    def release(self) -> None:
        if self._lock:
            self._lock.close()
            self._lock = None
