import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from scipy.spatial.transform import Rotation

from core.imaging.geometry import Geometry
from core.imaging.resampling import reorient, resample
from core.imaging.volume import Volume, bounding_box
from tests.builders import ORIENTATIONS, grid, noise

angles = st.tuples(*[st.integers(-180, 180)] * 3)
spacings = st.tuples(*[st.sampled_from([0.5, 0.8, 1, 3, 6])] * 3)


def turned(shape, spacing, degrees):
    affine = np.eye(4)
    affine[:3, :3] = Rotation.from_euler("xyz", degrees, degrees=True).as_matrix() * spacing
    affine[:3, 3] = (900, -40, 3)
    return Geometry(shape, affine)


@given(angles, spacings, st.sampled_from(ORIENTATIONS))
def test_reorienting_moves_no_voxel_in_the_world(degrees, spacing, codes):
    volume = Volume(np.arange(60).reshape(3, 4, 5), turned((3, 4, 5), spacing, degrees))
    other = reorient(volume, codes)
    assert np.shares_memory(other.data, volume.data)
    for value in (0, 17, 59):
        places = [v.geometry.to_world(np.argwhere(v.data == value)[0]) for v in (volume, other)]
        assert places[0] == pytest.approx(places[1])


@given(spacings, st.sampled_from(ORIENTATIONS))
def test_resampling_axis_by_axis_agrees_with_scipy(spacing, codes):
    volume = Volume(noise((9, 8, 7), dtype=np.float32), grid((9, 8, 7), (2, 2.5, 3)))
    inner = volume.geometry.cropped((slice(1, 8), slice(1, 7), slice(1, 6)))
    target = inner.respaced(np.minimum(spacing, 1.7)).reoriented(codes)
    change = volume.geometry.inverse @ target.affine
    expected = ndimage.affine_transform(
        volume.data, change, output_shape=target.shape, order=1, mode="nearest"
    )
    assert resample(volume, target, smooth=True).data == pytest.approx(expected, abs=1e-2)


def test_beyond_the_source_lie_zeros():
    volume = Volume(np.ones((4, 4, 4), np.uint8), grid((4, 4, 4)))
    wide = resample(volume, grid((8, 8, 8), origin=(-1, -2, 1)), smooth=False)
    assert bounding_box(wide.data) == (slice(1, 5), slice(2, 6), slice(0, 3))
    assert not resample(volume, grid((4, 4, 4), origin=(50, 0, 0)), smooth=True).data.any()


def test_voxel_volume_allows_for_shear():
    affine = np.diag([1.0, 2, 5, 1])
    affine[1, 2] = 3
    assert Geometry((2, 2, 2), affine).voxel_ml == pytest.approx(0.01)
