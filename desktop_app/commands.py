"""The one table of commands, from which the menus, the toolbar and the shortcut sheet are made."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from core.imaging.study import SequenceKind
from desktop_app import theme
from desktop_app.state.display import Layout

if TYPE_CHECKING:
    from desktop_app.main_window import MainWindow

_Run = Callable[["MainWindow"], object]
_Test = Callable[["MainWindow"], object]


def _always(_: "MainWindow") -> bool:
    return True


def _has_case(window: "MainWindow") -> object:
    return window.case.study


def _has_analysis(window: "MainWindow") -> object:
    return window.case.analysis


@dataclass(frozen=True)
class Command:
    name: str
    menu: str
    text: str
    keys: tuple[str, ...]
    run: _Run
    enabled: _Test = _has_case
    checked: _Test | None = None
    icon: str = ""
    starts_group: bool = False


def _choice(
    option: str, value: str, menu: str, text: str, *keys: str, first: bool = False
) -> Command:
    return Command(
        value,
        menu,
        text,
        keys,
        lambda w: w.display.set(**{option: value}),
        checked=lambda w: getattr(w.display.options, option) == value,
        icon=value,
        starts_group=first,
    )


def _toggle(option: str, text: str, key: str, *, icon: bool = True, first: bool = False) -> Command:
    return Command(
        option,
        "View",
        text,
        (key,),
        lambda w: w.display.set(**{option: not getattr(w.display.options, option)}),
        checked=lambda w: getattr(w.display.options, option),
        icon=option if icon else "",
        starts_group=first,
    )


def _sequence(kind: SequenceKind, key: int) -> Command:
    return Command(
        kind,
        "Go",
        kind.caption,
        (str(key),),
        lambda w: w.display.show_sequence(kind),
        lambda w: w.case.study and kind in w.case.study.by_sequence,
        starts_group=key == 1,
    )


COMMANDS = (
    Command(
        "open_folder",
        "File",
        "Open folder…",
        ("Ctrl+O",),
        lambda w: w.dialogs.open_folder(),
        _always,
        icon="open",
    ),
    Command(
        "open_files",
        "File",
        "Open files…",
        ("Ctrl+Shift+O",),
        lambda w: w.dialogs.open_files(),
        _always,
    ),
    Command("demo", "File", "Open demo", (), lambda w: w.opener.open_demo(), _always),
    Command("forget", "File", "Forget recent cases", (), lambda w: w.recent.clear(), _always),
    Command(
        "open_mask",
        "File",
        "Open mask…",
        ("Ctrl+M",),
        lambda w: w.dialogs.open_mask(),
        starts_group=True,
    ),
    Command(
        "spacing",
        "File",
        "Set picture scale…",
        (),
        lambda w: w.dialogs.ask_spacing(),
        lambda w: any(s.is_picture for s in w.case.series),
    ),
    Command("analyze", "File", "Analyze again", ("F5",), lambda w: w.opener.analyze()),
    Command(
        "export",
        "File",
        "Export results…",
        ("Ctrl+E",),
        lambda w: w.dialogs.export(),
        _has_analysis,
        icon="export",
    ),
    Command(
        "cancel",
        "File",
        "Cancel work",
        ("Esc",),
        lambda w: w.opener.cancel(),
        _always,
        starts_group=True,
    ),
    Command("close", "File", "Close case", ("Ctrl+W",), lambda w: w.opener.close()),
    Command("quit", "File", "Quit", ("Ctrl+Q",), lambda w: w.close(), _always),
    _choice("layout", Layout.PLANES, "View", "Three planes", "F2"),
    _choice("layout", Layout.SINGLE, "View", "One view", "F3"),
    _choice("layout", Layout.SEQUENCES, "View", "Sequences side by side", "F4"),
    Command("plane", "View", "Next plane", ("V",), lambda w: w.viewer.next_plane()),
    Command("fit", "View", "Fit", ("F",), lambda w: w.viewer.fit(), icon="fit"),
    Command(
        "reset_levels",
        "View",
        "Reset window/level",
        ("Shift+W",),
        lambda w: w.display.reset_levels(),
    ),
    _toggle("mask", "Mask", "S", first=True),
    Command("fainter", "View", "Fainter mask", ("A",), lambda w: w.display.step_opacity(-0.1)),
    Command("denser", "View", "Denser mask", ("D",), lambda w: w.display.step_opacity(0.1)),
    _toggle("asymmetry", "Asymmetry", "Y"),
    _toggle("midline", "Midline", "M"),
    _toggle("identity", "Patient identity", "H", icon=False, first=True),
    Command("up", "Go", "Slice up", ("Up",), lambda w: w.viewer.step(1)),
    Command("down", "Go", "Slice down", ("Down",), lambda w: w.viewer.step(-1)),
    Command("page_up", "Go", "Ten slices up", ("PgUp",), lambda w: w.viewer.step(10)),
    Command("page_down", "Go", "Ten slices down", ("PgDown",), lambda w: w.viewer.step(-10)),
    *(_sequence(kind, key) for key, kind in enumerate(SequenceKind, 1)),
    Command("next", "Go", "Next case", ("N",), lambda w: w.opener.step(1), starts_group=True),
    Command("previous", "Go", "Previous case", ("P",), lambda w: w.opener.step(-1)),
    _choice("tool", "crosshair", "Tools", "Crosshair", "C"),
    _choice("tool", "levels", "Tools", "Window/level", "W"),
    Command(
        "shortcuts", "Help", "Shortcuts", ("?", "F1"), lambda w: w.dialogs.show_shortcuts(), _always
    ),
)

GESTURES = (
    ("Wheel", "Slice"),
    ("Left drag", "Current tool"),
    ("Ctrl+wheel, right drag", "Zoom"),
    ("Middle drag", "Pan"),
    ("Double-click", "Maximize or restore a view"),
)


class Actions(Mapping[str, QAction]):
    """The commands as a window's actions, by name, placed in its menus."""

    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        self._actions: dict[str, QAction] = {}
        menus: dict[str, QMenu] = {}
        for command in COMMANDS:
            if command.menu not in menus:
                menus[command.menu] = window.menuBar().addMenu(f"&{command.menu}")
            if command.starts_group:
                menus[command.menu].addSeparator()
            action = self._actions[command.name] = menus[command.menu].addAction(command.text)
            action.setShortcuts([QKeySequence(key) for key in command.keys])
            action.setToolTip(
                command.text.rstrip("…") + "".join(f" ({k})" for k in command.keys[:1])
            )
            action.setCheckable(command.checked is not None)
            action.setIconVisibleInMenu(False)
            if command.icon:
                action.setIcon(theme.icon(command.icon))
            action.triggered.connect(lambda *_, run=command.run: (run(window), self.refresh()))

    def refresh(self) -> None:
        for command in COMMANDS:
            action = self._actions[command.name]
            action.setEnabled(bool(command.enabled(self._window)))
            if command.checked:
                action.setChecked(bool(command.checked(self._window)))

    def __getitem__(self, name: str) -> QAction:
        return self._actions[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._actions)

    def __len__(self) -> int:
        return len(self._actions)
