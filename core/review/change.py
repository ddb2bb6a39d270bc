"""One edit of a mask: only the voxels that changed."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from isal import isal_zlib
from numpy.typing import NDArray

from core.imaging.geometry import Array, Box, union
from core.imaging.volume import bounding_box

LABEL_COUNT = 256


@dataclass(frozen=True, eq=False)
class Change:
    indices: NDArray[np.uint32]
    """Into the mask flattened with its first axis fastest."""
    before: NDArray[np.uint8]
    after: NDArray[np.uint8]

    box: Box | None
    """Around the voxels; None if there are none."""
    gains: NDArray[np.intp]
    """How many voxels each label gains."""

    @classmethod
    def of(cls, indices: Array, before: Array, after: Array, box: Box | None) -> "Change":
        lost, won = (np.bincount(labels, minlength=LABEL_COUNT) for labels in (before, after))
        return cls(indices, before, after, box, won - lost)

    @classmethod
    def within(
        cls, shape: tuple[int, ...], box: Box, where: Array, before: Array | int, after: Array | int
    ) -> "Change":
        """Take the voxels ``where`` in a box of a mask of ``shape``."""
        z, y, x = where.T.nonzero()
        places = [index + part.start for index, part in zip((x, y, z), box, strict=True)]
        indices = np.ravel_multi_index(places, shape, order="F").astype(np.uint32)
        old, new = (
            np.broadcast_to(v, where.shape)[x, y, z].astype(np.uint8) for v in (before, after)
        )
        return cls.of(indices, old, new, _around(places))

    @classmethod
    def drawing(cls, mask: Array, box: Box | None = None) -> "Change":
        """Return the change that makes ``mask`` from an empty one. ``box`` holds all its labels."""
        box = box or bounding_box(mask) or (slice(0, 1),) * 3
        return cls.within(mask.shape, box, mask[box] != 0, 0, mask[box])

    @property
    def digest(self) -> str:
        return hashlib.sha256(
            self.indices.astype("<u4").tobytes() + self.after.tobytes()
        ).hexdigest()

    @classmethod
    def joined(cls, changes: list["Change"]) -> "Change":
        """Return the net effect of consecutive changes."""
        changes = [change for change in changes if change.box] or changes[:1]
        if len(changes) == 1:
            return changes[0]
        indices, before, after = (
            np.concatenate([getattr(change, part) for change in changes])
            for part in ("indices", "before", "after")
        )
        order = indices.argsort(kind="stable")
        first = np.flatnonzero(np.diff(indices[order].astype(np.int64), prepend=-1))
        earliest, latest = order[first], order[np.append(first[1:], len(order)) - 1]
        differs = before[earliest] != after[latest]
        box = union(*filter(None, (change.box for change in changes)))
        return cls.of(
            indices[earliest][differs], before[earliest][differs], after[latest][differs], box
        )

    def encode(self) -> bytes:
        """Neighboring voxels differ by 1 in index, so their differences compress to nothing."""
        steps = np.diff(self.indices, prepend=np.uint32(0)).astype("<u4")
        return isal_zlib.compress(steps.tobytes() + self.before.tobytes() + self.after.tobytes())

    @classmethod
    def decode(cls, stored: bytes, shape: tuple[int, ...]) -> "Change":
        raw = np.frombuffer(isal_zlib.decompress(stored), np.uint8)
        count = len(raw) // 6
        steps, before, after = np.split(raw, [4 * count, 5 * count])
        indices = steps.view("<u4").cumsum(dtype=np.uint32)
        box = _around(np.unravel_index(indices, shape, order="F"))
        return cls.of(indices, before.copy(), after.copy(), box)


def _around(places: Sequence[Array]) -> Box | None:
    return tuple(slice(int(p.min()), int(p.max()) + 1) for p in places) if len(places[0]) else None
