"""One edit of a mask: only the voxels that changed."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from isal import isal_zlib
from numpy.typing import NDArray

LABEL_COUNT = 256


@dataclass(frozen=True, eq=False)
class Change:
    indices: NDArray[np.uint32]
    """Into the mask flattened with its first axis fastest."""
    before: NDArray[np.uint8]
    after: NDArray[np.uint8]

    @cached_property
    def gains(self) -> NDArray[np.intp]:
        """How many voxels each label gains."""
        before, after = (np.bincount(x, minlength=LABEL_COUNT) for x in (self.before, self.after))
        return after - before

    @property
    def digest(self) -> str:
        return hashlib.sha256(
            self.indices.astype("<u4").tobytes() + self.after.tobytes()
        ).hexdigest()

    @classmethod
    def joined(cls, changes: list["Change"]) -> "Change":
        """Return the net effect of consecutive changes."""
        if len(changes) == 1:
            return changes[0]
        if not changes:
            return cls(np.zeros(0, np.uint32), np.zeros(0, np.uint8), np.zeros(0, np.uint8))
        indices, before, after = (
            np.concatenate([getattr(change, part) for change in changes])
            for part in ("indices", "before", "after")
        )
        order = indices.argsort(kind="stable")
        first = np.flatnonzero(np.diff(indices[order].astype(np.int64), prepend=-1))
        earliest, latest = order[first], order[np.append(first[1:], len(order)) - 1]
        differs = before[earliest] != after[latest]
        return cls(indices[earliest][differs], before[earliest][differs], after[latest][differs])

    def encode(self) -> bytes:
        """Neighboring voxels differ by 1 in index, so their differences compress to nothing."""
        steps = np.diff(self.indices, prepend=np.uint32(0)).astype("<u4")
        return isal_zlib.compress(steps.tobytes() + self.before.tobytes() + self.after.tobytes())

    @classmethod
    def decode(cls, stored: bytes) -> "Change":
        raw = np.frombuffer(isal_zlib.decompress(stored), np.uint8)
        count = len(raw) // 6
        steps, before, after = np.split(raw, [4 * count, 5 * count])
        return cls(steps.view("<u4").cumsum(dtype=np.uint32), before.copy(), after.copy())
