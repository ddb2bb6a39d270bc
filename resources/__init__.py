"""Files that ship with Falx: models, anatomy, icons and the theme."""

from pathlib import Path

ROOT = Path(__file__).parent
