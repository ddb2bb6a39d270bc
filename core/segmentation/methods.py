"""The table of segmentation methods."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from core.segmentation.segmenter import Segmenter


@dataclass(frozen=True)
class Method:
    title: str
    module: str
    """Has the method's ``segment``. Imported on use, so that listing methods costs nothing."""

    @property
    def segment(self) -> "Segmenter":
        segmenter: Segmenter = import_module(self.module).segment
        return segmenter


METHODS = {
    "auto": Method("Automatic (3D U-Net)", "core.segmentation.network"),
}
DEFAULT_METHOD = "auto"
