import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.evaluation.metrics import score
from core.imaging.geometry import Geometry
from core.imaging.labels import Region
from core.imaging.resampling import reorient
from core.imaging.volume import Volume
from core.measurement.findings import measure
from core.symmetry.plane import Plane
from tests.builders import ORIENTATIONS, ball, grid

ALL = frozenset(Region)
FAR_MIDPLANE = Plane(np.array([930.0, 0, 0]), np.array([1.0, 0, 0]))


@given(
    st.integers(0, 180), st.sampled_from([(1, 1, 1), (0.7, 0.9, 3)]), st.sampled_from(ORIENTATIONS)
)
def test_an_ellipsoid_measures_the_same_however_it_lies(degrees, spacing, codes):
    geometry = grid(np.ceil(np.divide((54, 54, 36), spacing)).astype(int).tolist(), spacing)
    x, y, z = np.moveaxis(
        geometry.to_world(np.moveaxis(np.indices(geometry.shape), 0, -1)) - (26.2, 26.3, 18), -1, 0
    )
    turned = (x + 1j * y) * np.exp(1j * np.radians(degrees))
    inside = (turned.real / 24) ** 2 + (turned.imag / 13) ** 2 + (z / 16) ** 2 <= 1
    (lesion,) = measure(reorient(Volume(inside * np.uint8(2), geometry), codes), ALL, None).lesions
    assert lesion.volume_ml == pytest.approx(4 / 3 * np.pi * 24 * 13 * 16 / 1000, rel=0.02)
    assert lesion.diameters.long_axis_mm == pytest.approx(48, abs=1.1)
    assert lesion.diameters.short_axis_mm == pytest.approx(26, abs=1.1)


def test_each_region_counts_its_own_labels():
    data = np.zeros((40, 2, 2), np.uint8)
    data[:, 0, 0] = np.repeat([1, 2, 3, 5, 6, 10], [1, 2, 4, 8, 16, 9])
    volumes = measure(Volume(data, grid(data.shape, (10, 10, 10))), ALL, None).volumes_ml
    expected = {"whole_tumor": 15, "tumor_core": 5, "enhancing": 4, "necrotic": 1, "edema": 2}
    assert volumes == pytest.approx(expected)


@pytest.mark.parametrize(
    ("balls", "side"),
    [
        ([(945, 8)], "right"),
        ([(915, 8)], "left"),
        ([(931, 8)], "bilateral"),
        ([(915, 9), (945, 7)], "bilateral"),
        ([(915, 9), (945, 3)], "left"),
    ],
)
def test_the_side_comes_from_the_midplane_and_not_from_the_sign_of_x(balls, side):
    geometry = grid((60, 20, 20), origin=(900, 0, 0))
    data = sum(ball(geometry, (x, 10, 10), radius) for x, radius in balls).astype(np.uint8)
    assert measure(Volume(data, geometry), ALL, FAR_MIDPLANE).side == side


def test_a_picture_has_pixels_and_no_millimeters():
    findings = measure(
        Volume(np.full((4, 5, 1), 5, np.uint8), Geometry.unplaced((4, 5, 1), None)), ALL, None
    )
    assert set(findings.volumes_ml.values()) == {None}
    assert (findings.lesions[0].voxels, findings.lesions[0].diameters, findings.side) == (
        20,
        None,
        None,
    )


def test_scores_of_a_box_that_is_too_long():
    true, found = np.zeros((2, 30, 12, 12), np.uint8)
    true[2:12, 1:11, 1:11], found[2:17, 1:11, 1:11] = 2, 2
    scores = score(*(Volume(data, grid(data.shape, (2, 1, 1))) for data in (found, true)))
    whole, core = scores[Region.WHOLE_TUMOR], scores[Region.TUMOR_CORE]
    assert (whole.dice, whole.hd95_mm, whole.sensitivity, whole.volume_error_ml) == pytest.approx(
        (0.8, 10, 1, 1)
    )
    assert (core.dice, core.sensitivity) == (1, None)
