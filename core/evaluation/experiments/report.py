"""What an experiment gives."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from core.io.tables import Cell, encode_table


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    def csv(self) -> bytes:
        return encode_table([self.columns, *self.rows])

    def text(self) -> list[list[str]]:
        """Return the header and the rows as they are shown."""
        return [list(map(_shown, row)) for row in (self.columns, *self.rows)]


def _shown(cell: Cell) -> str:
    return "-" if cell is None else f"{cell:.4g}" if isinstance(cell, float) else str(cell)


@dataclass
class Report:
    tables: dict[str, Table] = field(default_factory=dict)
    """By name. ``summary`` comes first."""
    figures: dict[str, bytes] = field(default_factory=dict)
    """PNG files, by name."""
    warnings: list[str] = field(default_factory=list)

    def files(self) -> list[tuple[str, bytes]]:
        tables = [(f"{name}.csv", table.csv()) for name, table in self.tables.items()]
        return tables + [(f"{name}.png", png) for name, png in self.figures.items()]
