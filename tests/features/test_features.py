import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import stats
from skimage.feature import graycomatrix, graycoprops

from core.features import first_order, glcm, lbp, wavelet
from core.features.shape import shape_features
from core.imaging.geometry import Geometry
from core.imaging.volume import Volume

LEVELS = 12
IMAGE = np.random.default_rng(0).integers(0, 5, (30, 23)).cumsum(axis=1).astype(np.uint8) % LEVELS
images = arrays(
    np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=9), elements=st.integers(0, 11)
)


def matrices(image):
    return graycomatrix(image, [1], np.arange(4) * np.pi / 4, LEVELS, symmetric=True, normed=True)


@pytest.mark.parametrize(
    "name", ["contrast", "dissimilarity", "homogeneity", "correlation", "variance", "energy"]
)
def test_glcm_agrees_with_scikit_image(name):
    theirs = graycoprops(matrices(IMAGE), "ASM" if name == "energy" else name).mean()
    assert glcm.glcm_features(IMAGE, LEVELS)[name] == pytest.approx(theirs)


@pytest.mark.parametrize("distance", [1, 2])
def test_glcm_agrees_with_mahotas_within_a_mask(distance):
    mahotas = pytest.importorskip("mahotas")
    image = IMAGE.copy()
    image[5:12, :9] = 0
    theirs = mahotas.features.haralick(
        image, ignore_zeros=True, return_mean=True, distance=distance, use_x_minus_y_variance=True
    )
    names = [*glcm.HARALICK[:9], "difference_variance", "difference_entropy", "imc1", "imc2"]
    ours = glcm.glcm_features(image, LEVELS, mask=image > 0, distance=distance)
    assert [ours[name] for name in names] == pytest.approx(theirs)


def test_the_remaining_glcm_statistics_follow_their_definitions():
    i, j = np.indices((LEVELS, LEVELS))

    def by_definition(p):
        margin = p.sum(axis=0)
        q = (p / margin[:, None]) @ (p / margin).T
        return {
            "autocorrelation": (p * i * j).sum(),
            "cluster_shade": (p * (i + j - 2 * (p * i).sum()) ** 3).sum(),
            "cluster_prominence": (p * (i + j - 2 * (p * i).sum()) ** 4).sum(),
            "maximum_probability": p.max(),
            "inverse_difference": (p / (1 + abs(i - j))).sum(),
            "idn": (p / (1 + abs(i - j) / LEVELS)).sum(),
            "idmn": (p / (1 + (i - j) ** 2 / LEVELS**2)).sum(),
            "maximal_correlation": np.sqrt(np.sort(np.linalg.eigvals(q).real)[-2]),
        }

    rows = [by_definition(matrices(IMAGE)[:, :, 0, angle]) for angle in range(4)]
    ours = glcm.glcm_features(IMAGE, LEVELS)
    assert len(ours) == 22
    for name in rows[0]:
        assert ours[name] == pytest.approx(np.mean([row[name] for row in rows])), name


@given(images)
def test_glcm_is_finite_and_the_same_for_a_turned_image(image):
    ours = glcm.glcm_features(image, LEVELS)
    assert np.isfinite(list(ours.values())).all()
    assert glcm.glcm_features(np.rot90(image), LEVELS) == pytest.approx(ours, abs=1e-6)


def test_lbp_tells_a_flat_image_from_a_peak():
    image, center = np.full((5, 5), 9, np.uint8), np.zeros((5, 5), bool)
    center[2, 2] = True
    assert lbp.lbp_features(image + 50 * center.astype(np.uint8), center)["uniform_0"] == 1
    assert lbp.lbp_features(image - 5 * center.astype(np.uint8), center)["uniform_8"] == 1
    assert sum(lbp.lbp_features(IMAGE, IMAGE > 3).values()) == pytest.approx(1)


@given(st.lists(st.integers(0, 255), min_size=2, max_size=60).filter(lambda v: len(set(v)) > 1))
def test_first_order_statistics_agree_with_scipy(values):
    counts = np.bincount(values, minlength=256)
    low, middle, high = np.percentile(values, (10, 50, 90), method="inverted_cdf")
    expected = {
        "mean": np.mean(values),
        "median": middle,
        "mode": stats.mode(values).mode,
        "variance": np.var(values),
        "coefficient_of_variation": stats.variation(values),
        "skewness": stats.skew(values),
        "kurtosis": stats.kurtosis(values, fisher=False),
        "entropy": stats.entropy(counts, base=2),
        "bin_range": counts.max(),
        "width": high - low,
    }
    ours = first_order.first_order_features(counts)
    assert len(ours) == 18
    assert {name: ours[name] for name in expected} == pytest.approx(expected, abs=1e-9)


def test_the_mexican_hat_answers_most_to_a_blob_of_its_own_scale():
    x, y = np.indices((81, 81)) - 40
    blob = np.exp(-(x**2 + y**2) / (2 * 6.0**2))
    answers = [wavelet.mexican_hat(blob, sigma)[40, 40] for sigma in (3, 6, 12)]
    assert answers[1] == pytest.approx(0.5, abs=0.01) == max(answers)
    values = wavelet.wavelet_features(blob, blob > -1)
    assert values["energy"] == pytest.approx(
        blob.size * values["standard_deviation"] ** 2, rel=1e-3
    )


def test_dispersion_entropy_spans_order_and_noise():
    noise = np.random.default_rng(0).standard_normal(50_000)
    assert wavelet.dispersion_entropy(noise) == pytest.approx(np.log2(6**3), abs=0.02)
    assert wavelet.dispersion_entropy(np.tile([0.0, 1.0], 51)) == pytest.approx(1)


def test_the_shape_of_an_ellipsoid_on_uneven_voxels():
    grid = Geometry((50, 40, 16), np.diag([1.0, 1.0, 2.0, 1.0]))
    offsets = grid.to_world(np.moveaxis(np.indices(grid.shape), 0, -1)) - grid.center
    shape = shape_features(Volume(np.linalg.norm(offsets / (20, 15, 10), axis=-1) < 1, grid))
    assert shape["mesh_volume_mm3"] == pytest.approx(4 / 3 * np.pi * 3000, rel=0.02)
    assert shape["maximum_diameter_mm"] == pytest.approx(40, abs=1)
    assert shape["major_axis_mm"] == pytest.approx(4 * 20 / np.sqrt(5), rel=0.02)
    assert (shape["elongation"], shape["flatness"]) == pytest.approx((0.75, 0.5), abs=0.02)


def test_shape_needs_a_volume_of_known_scale():
    unknown = Volume(np.ones((4, 4, 4), bool), Geometry.unplaced((4, 4, 4), None))
    assert set(shape_features(unknown).values()) == {None}
    voxel = Volume(np.pad([[[True]]], 1), Geometry((3, 3, 3), np.eye(4)))
    assert shape_features(voxel)["voxel_volume_mm3"] == pytest.approx(1)
