"""Sorting a series' frames into evenly spaced stacks, by position alone."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from core.imaging.geometry import Array, Geometry
from core.io.dicom.frames import Frame
from core.io.dicom.instance import Instance

_LPS_TO_RAS = np.diag([-1.0, -1.0, 1.0, 1.0])
_SAME_DIRECTION = 2e-3
_SAME_POSITION_MM = 0.01
_UNEVENNESS = 0.12
"""The share of a step by which rounded positions may stray."""


class Slice(NamedTuple):
    instance: Instance
    frame: Frame


@dataclass(frozen=True)
class Stack:
    geometry: Geometry
    time_points: list[list[Slice]]
    part: tuple[int, int] = (1, 1)
    """Its number, and how many parts gaps have made of its series."""
    gap_mm: float = 0.0
    """The distance from the last slice of the part before."""


def stacks_of(instances: list[Instance]) -> Iterator[Stack]:
    """Split one series wherever its frames differ in kind, direction or spacing."""
    for slices in _alike(instances):
        slices.sort(key=lambda s: s.frame.order)
        if not slices[0].frame.is_placed:
            yield _unplaced(slices)
            continue
        repeats = _by_position(slices)
        stacks: list[Stack] = []
        for time_point in range(max(map(len, repeats))):
            layer = [repeat[time_point] for repeat in repeats if time_point < len(repeat)]
            for stack in _even_runs(layer):
                twin = next((s for s in stacks if _coincide(s.geometry, stack.geometry)), None)
                if twin:
                    twin.time_points.extend(stack.time_points)
                else:
                    stacks.append(stack)
        yield from stacks


def _alike(instances: list[Instance]) -> list[list[Slice]]:
    groups: dict[object, list[Slice]] = defaultdict(list)
    directions: dict[tuple[float, ...] | None, object] = {None: None}
    seen = set()
    for instance in instances:
        for frame in instance.frames:
            if (instance.uid, frame) in seen and instance.uid:
                continue  # A second copy of the same file.
            seen.add((instance.uid, frame))
            if frame.orientation not in directions:
                near = (
                    first
                    for first in directions.values()
                    if first and np.allclose(first, frame.orientation, 0, _SAME_DIRECTION)  # type: ignore[arg-type]
                )
                directions[frame.orientation] = next(near, frame.orientation)
            spacing = tuple(round(value, 3) for value in frame.pixel_spacing or ())
            kind = (frame.echo_time, frame.image_type, frame.size, frame.is_placed)
            groups[*kind, spacing, directions[frame.orientation]].append(Slice(instance, frame))
    return sorted(groups.values(), key=lambda slices: slices[0].frame.echo_time)


def _unplaced(slices: list[Slice]) -> Stack:
    frame = slices[0].frame
    spacing = None
    if frame.pixel_spacing and (frame.stated_step or len(slices) == 1):
        spacing = (*frame.pixel_spacing[::-1], frame.stated_step or 1.0)
    return Stack(Geometry.unplaced((*frame.size[::-1], len(slices)), spacing), [slices])


def normal_of(frame: Frame) -> Array:
    return np.cross(*np.reshape(np.array(frame.orientation), (2, 3)))


def _by_position(slices: list[Slice]) -> list[list[Slice]]:
    """Return, for each position along the normal, the slices there in the order they were taken."""
    depths = np.array([s.frame.position for s in slices]) @ normal_of(slices[0].frame)
    order = np.argsort(depths)
    breaks = np.flatnonzero(np.diff(depths[order]) > _SAME_POSITION_MM) + 1
    return [[slices[index] for index in sorted(group)] for group in np.split(order, breaks)]


def _even_runs(slices: list[Slice]) -> list[Stack]:
    positions = np.array([s.frame.position for s in slices])
    steps = np.diff(positions, axis=0)
    lengths = np.linalg.norm(steps, axis=1)
    starts = [0]
    for index, length in enumerate(lengths):
        first = starts[-1]
        if index == first:
            # A lone long step before shorter ones is a gap, not this run's spacing.
            is_gap = length > (1 + 2 * _UNEVENNESS) * lengths[index : index + 3].min()
            is_gap &= index + 1 < len(lengths) and not _like(steps[index], steps[index + 1])
            is_gap |= index + 1 == len(lengths) and length > 1.5 * lengths.min()
        else:
            is_gap = not _like(
                (positions[index] - positions[first]) / (index - first), steps[index]
            )
        if is_gap:
            starts.append(index + 1)
    stacks = []
    for number, (start, stop) in enumerate(zip(starts, [*starts[1:], len(slices)], strict=True)):
        step = (positions[stop - 1] - positions[start]) / max(stop - start - 1, 1)
        geometry = place(slices[start].frame, step, stop - start)
        gap = float(lengths[start - 1]) if start else 0.0
        stacks.append(Stack(geometry, [slices[start:stop]], (number + 1, len(starts)), gap))
    return stacks


def _like(step: Array, other: Array) -> bool:
    return bool(np.linalg.norm(step - other) <= _UNEVENNESS * np.linalg.norm(step))


def place(first: Frame, step: Array, count: int) -> Geometry:
    """Return the RAS grid of ``count`` slices that start at ``first`` and lie ``step`` apart."""
    assert first.orientation and first.pixel_spacing
    affine = np.eye(4)
    affine[:3, :2] = np.reshape(first.orientation, (2, 3)).T * first.pixel_spacing[::-1]
    affine[:3, 2] = step if count > 1 else normal_of(first) * (first.stated_step or 1.0)
    affine[:3, 3] = first.position
    return Geometry((*first.size[::-1], count), _LPS_TO_RAS @ affine)


def _coincide(a: Geometry, b: Geometry) -> bool:
    return a.shape == b.shape and np.allclose(a.affine, b.affine, 0, 0.05)
