from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from core.imaging.resampling import resample
from core.imaging.volume import Volume
from core.symmetry.midplane import estimate_midplane
from tests.builders import grid


@pytest.mark.parametrize("degrees", [(0, 0, 0), (20, 20, 20), (-10, -20, 14), (15, 8, -20)])
def test_the_midplane_follows_a_turned_head_with_a_tumor(phantom, degrees):
    head = phantom[0].series[3].load()
    motion = np.eye(4)
    motion[:3, :3] = Rotation.from_euler("xyz", degrees, degrees=True).as_matrix()
    motion[:3, 3] = (907, 790, 420)
    moved = Volume(head.data, replace(head.geometry, affine=motion @ head.geometry.affine))
    plane = estimate_midplane(
        resample(moved, grid((110, 110, 44), (2, 2, 5), (790, 690, 310)), smooth=True)
    )
    assert np.degrees(np.arccos(plane.normal @ motion[:3, 0])) < 1
    assert abs(plane.distance_mm(motion[:3, 3])) < 1


def test_a_sagittal_slab_has_no_midplane(phantom):
    head = phantom[0].series[0].load()
    assert estimate_midplane(head.cropped((slice(100, 125), slice(0, 197), slice(0, 160)))) is None


def test_asymmetry_shows_on_the_side_of_the_tumor(phantom, phantom_analysis):
    truth = phantom[1]
    asymmetry = resample(phantom_analysis.asymmetry, truth.geometry, smooth=True).data
    assert asymmetry[truth.data > 0].mean() > 2
    assert asymmetry[truth.data[::-1] > 0].mean() < 0.1
