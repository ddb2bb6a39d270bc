import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import ndimage, signal

from core.evaluation.experiments.clustering import with_rician_noise
from core.imaging.geometry import Geometry
from core.imaging.study import Series
from core.imaging.volume import Volume
from core.preprocessing import filters, morphology
from core.segmentation.fuzzy import c_means, memberships
from core.segmentation.local import fcm
from core.segmentation.maps import train_map
from core.segmentation.methods import METHODS
from core.segmentation.published import cluster
from core.segmentation.working import WorkingScan, from_volume
from core.task import UNATTENDED
from tests.methods.heads import dice, picture

shapes = array_shapes(min_dims=3, max_dims=3, max_side=8)


@given(arrays(np.uint8, shapes))
def test_the_median_filter_agrees_with_scipy(image):
    assert (filters.median(image) == ndimage.median_filter(image, (3, 3, 1), mode="nearest")).all()


def test_the_wiener_filter_agrees_with_scipy():
    image = np.random.default_rng(0).normal(size=(20, 20, 1))
    noise = filters.local_moments(image)[1].mean()
    theirs = signal.wiener(image[..., 0], 3, noise)[1:-1, 1:-1]
    assert filters.wiener(image, image > -9)[1:-1, 1:-1, 0] == pytest.approx(theirs)


@given(arrays(np.uint8, st.integers(1, 50)))
def test_equalizing_keeps_the_order_and_the_mean_brightness(values):
    equalized = filters.equalize(values)
    assert equalized.mean() == pytest.approx(values.mean(), rel=1e-4)
    assert (np.diff(equalized[values.argsort()]) >= 0).all()


@given(arrays(bool, shapes), st.integers(0, 3))
def test_opening_only_takes_away_and_closing_only_adds(mask, steps):
    assert (morphology.opening(mask, steps) <= mask).all()
    assert (morphology.closing(mask, steps) >= mask).all()


def scan_of(image):
    volume = Volume(image.T[..., None], Geometry.unplaced((*image.shape[::-1], 1), None))
    return from_volume(volume, Series.of(volume, "slice"))


@pytest.mark.parametrize("degrees", [-17, 0, 11])
def test_the_skull_is_removed_and_the_midline_follows_a_tilt(degrees):
    scan = scan_of(picture(degrees=degrees)[0])
    assert abs(np.degrees(np.arcsin(scan.midplane.normal[1]))) == pytest.approx(abs(degrees), abs=2)
    enclosed = ndimage.binary_erosion(ndimage.binary_fill_holes(scan.head[..., 0] > 100), None, 13)
    assert dice(scan.brain[..., 0], enclosed) > 0.94


def test_clustering_a_histogram_finds_the_centers_of_all_values():
    rng = np.random.default_rng(0)
    values = rng.normal(rng.choice([10, 40, 90], 6000), 5)
    centers, labels = fcm(values, 3)
    exact = c_means(values[:, None], np.ones(6000), np.array([[0.0], [50], [99]]))[:, 0]
    assert centers == pytest.approx(exact, abs=0.05)
    assert centers == pytest.approx([10, 40, 90], abs=0.5)
    assert (labels == np.abs(values - exact[:, None]).argmin(axis=0)).mean() > 0.999


@given(arrays(float, (4, 5), elements=st.floats(0, 1e6)), st.floats(1.2, 4))
def test_memberships_sum_to_one_and_favor_the_nearest(distances, fuzziness):
    shares = memberships(distances, fuzziness)
    assert shares.sum(axis=0) == pytest.approx(1)
    assert (shares[distances.argmin(axis=0), range(5)] == shares.max(axis=0)).all()


def test_the_adaptive_map_grows_with_its_spread_factor_and_fits_closer():
    points, counts = np.random.default_rng(0).random((600, 2)), np.ones(600)
    fixed, sparing, eager = (train_map(points, counts, spread=s) for s in (None, 1e-12, 0.9))
    assert len(fixed.weights) == len(sparing.weights) == 9 < len(eager.weights)
    assert (sparing.positions != fixed.positions).any()
    errors = [np.abs(points - m.weights[m.winners(points)]).mean() for m in (fixed, eager)]
    assert errors[1] < 0.85 * errors[0]


def test_heeding_neighbors_resists_rician_noise():
    truth = np.repeat([0, 1, 2], 20)[:, None, None] * np.ones((60, 60, 1), int)
    noisy = with_rician_noise(1.0 + truth, 0.45, seed=0)
    grid = Geometry(truth.shape, np.eye(4))
    scan = WorkingScan(grid, grid, noisy, truth >= 0, None, None, "axial")

    def accuracy(name):
        settings = METHODS[name].settings({"clusters": 3})
        return (cluster(noisy, scan, METHODS[name], settings, UNATTENDED) == truth + 1).mean()

    assert (fcm(noisy.ravel(), 3)[1] == truth.ravel()).mean() < 0.85
    assert min(accuracy("enfcm"), accuracy("ndfcm"), accuracy("flicm")) > 0.93
    assert accuracy("iff-flicm") > max(accuracy("enfcm"), accuracy("ndfcm"), 0.98)
