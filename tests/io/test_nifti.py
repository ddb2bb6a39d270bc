import nibabel as nib
import numpy as np
import pytest

from core.errors import InputError
from core.imaging.geometry import Geometry
from core.io import nifti
from core.io.catalog import scan
from tests.builders import noise, only_series, save_scan

DATA = noise((7, 6, 5))
AFFINE = np.array([[0, 0, -3.0, 10], [1, 0, 0, -20], [0, 2, 0, 30], [0, 0, 0, 1]])


def plain():
    return nib.Nifti1Image(DATA, AFFINE)


def qform_only():
    image = plain()
    image.set_qform(AFFINE, 1)
    image.set_sform(np.eye(4), 0)
    return image


def in_meters():
    image = nib.Nifti1Image(DATA, np.diag([1e-3] * 3 + [1]) @ AFFINE)
    image.header.set_xyzt_units("meter")
    return image


def scaled():
    image = nib.Nifti1Image(2 * (DATA - 7), AFFINE)
    image.header.set_slope_inter(0.5, 7)
    return image


VARIETY = {
    "plain.nii": plain,
    "LOUD.NII.GZ": plain,
    "two.nii.gz": lambda: nib.Nifti2Image(DATA, AFFINE),
    "big.nii": lambda: nib.Nifti1Image(DATA, AFFINE, nib.Nifti1Header(endianness=">")),
    "qform.nii": qform_only,
    "meters.nii": in_meters,
    "scaled.nii": scaled,
    "fourth.nii": lambda: nib.Nifti1Image(DATA[..., None], AFFINE),
    "nan.nii": lambda: nib.Nifti1Image(np.where(DATA == 0, np.nan, DATA), AFFINE),
    "pair.hdr": lambda: nib.Nifti1Pair(DATA, AFFINE),
    "pair.img": lambda: nib.Nifti1Pair(DATA, AFFINE),
}


@pytest.mark.parametrize("name", VARIETY)
def test_variety_reads_like_the_plain_file(tmp_path, name):
    nib.save(VARIETY[name](), tmp_path / name)
    for path in (tmp_path / name, tmp_path):
        volume = only_series(path).load()
        assert volume.data == pytest.approx(DATA)
        assert volume.geometry.affine == pytest.approx(AFFINE, abs=1e-4)


def test_four_volumes_in_one_file_are_four_series(tmp_path):
    nib.save(
        nib.Nifti1Image(np.stack([DATA + i for i in range(4)], -1), AFFINE), tmp_path / "a.nii"
    )
    series = scan([tmp_path]).only_study().series
    assert [np.array_equal(s.load().data, DATA + i) for i, s in enumerate(series)] == [True] * 4


def test_analyze_format_has_a_scale_but_no_sides(tmp_path):
    nib.save(nib.AnalyzeImage(DATA, np.diag([1, 2, 3, 1])), tmp_path / "old.img")
    series = only_series(tmp_path)
    assert np.array_equal(series.load().data, DATA)
    assert series.geometry.spacing == pytest.approx((1, 2, 3))
    assert not series.geometry.has_orientation


@pytest.mark.parametrize("spacing", [None, (0.5, 0.5, 4)])
def test_what_is_unknown_stays_unknown_when_written(tmp_path, spacing):
    (tmp_path / "a.nii.gz").write_bytes(
        nifti.encode([DATA], Geometry.unplaced(DATA.shape, spacing))
    )
    geometry = only_series(tmp_path).geometry
    assert (geometry.has_spacing, geometry.has_orientation) == (spacing is not None, False)


@pytest.mark.parametrize("ending", ["nii", "nii.gz"])
def test_half_a_file_is_named(tmp_path, ending):
    path = save_scan(tmp_path / f"half.{ending}")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match=r"half\.nii.*cut short.*again"):
        only_series(path).load()


def test_a_flipped_bit_is_noticed(tmp_path):
    path = save_scan(tmp_path / "a.nii.gz")
    content = bytearray(path.read_bytes())
    content[-6] ^= 1
    path.write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        only_series(path).load()


def test_an_oversized_volume_is_refused_from_its_header(tmp_path):
    header = nib.Nifti1Header()
    header.set_data_shape((1024, 1024, 1025))
    (tmp_path / "huge.nii").write_bytes(header.binaryblock)
    with pytest.raises(InputError, match=r"2\^30"):
        only_series(tmp_path)
