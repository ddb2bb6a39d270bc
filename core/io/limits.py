"""Sizes that are refused from the header or the count, before any work is done."""

import math

from core.errors import InputError

MAX_VOXELS = 2**30
MAX_PIXELS = 100_000_000
MAX_FILES = 500_000


class TooManyFiles(InputError):
    pass


def check_voxels(subject: object, shape: tuple[int, ...]) -> None:
    if math.prod(shape) > MAX_VOXELS:
        size = " x ".join(map(str, shape))
        cause = f"{size} voxels is over the limit of 2^30 ({MAX_VOXELS:,}) voxels"
        raise InputError(subject, cause, "Crop the volume or lower its resolution.")


def too_many_pixels(subject: object) -> InputError:
    cause = f"the picture is over the limit of {MAX_PIXELS // 1_000_000} megapixels"
    return InputError(subject, cause, "Save a smaller copy.")


def too_many_files(subject: object) -> InputError:
    cause = f"it holds more than the limit of {MAX_FILES:,} files"
    return TooManyFiles(subject, cause, "Open one of the folders inside it.")
