"""What was opened lately."""

import json
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QSettings

_MOST = 6


class RecentPaths:
    def __init__(self, settings: QSettings) -> None:
        self._settings = settings

    def entries(self) -> list[list[Path]]:
        stored = json.loads(str(self._settings.value("recent", "[]")))
        return [list(map(Path, paths)) for paths in stored]

    def add(self, paths: Sequence[Path]) -> None:
        newest = [path.absolute() for path in paths]
        entries = [newest, *(entry for entry in self.entries() if entry != newest)]
        self._settings.setValue("recent", json.dumps(entries[:_MOST], default=str))

    def clear(self) -> None:
        self._settings.remove("recent")
