"""Real scanner files against the geometry and values that independent readers found."""

import json
import os
from pathlib import Path

import nibabel as nib
import numpy as np
import pytest

from core.imaging.masks import load_mask, place_mask
from core.io import nifti
from core.io.catalog import scan
from core.io.masks import scan_mask
from core.task import UNATTENDED

ROOT = Path(os.environ.get("FALX_TEST_DATA", "unset"))


def expectations():
    for collection in ("formats", "clinical"):
        table = ROOT / collection / "expected.json"
        expected = json.loads(table.read_text()) if table.exists() else {"dicom": {}, "nifti": {}}
        for name, volumes in expected["dicom"].items():
            if "affine" in volumes[0]:
                yield pytest.param(f"{collection}/{name}", volumes, id=name)
        for name, volume in expected["nifti"].items():
            yield pytest.param(f"{collection}/{name}", [volume], id=name)


def center_of_mass(data, affine):
    weights = np.abs(data.astype(float))
    others = ((1, 2), (0, 2), (0, 1))
    index = [
        np.average(range(n), weights=weights.sum(o))
        for n, o in zip(data.shape, others, strict=True)
    ]
    return nib.affines.apply_affine(affine, index)


def matches(image, expected):
    data = image.get_fdata().reshape(*image.shape[:3], -1)
    return (
        list(data.shape) == [*expected["shape"], expected["n_volumes"]]
        and np.allclose(image.affine, expected["affine"], rtol=0, atol=0.05)
        and np.isclose(data[..., 0].mean(), expected["mean"], rtol=1e-3)
        and np.allclose(center_of_mass(data[..., 0], image.affine), expected["com_ras"], 0, 0.05)
    )


@pytest.mark.parametrize(("name", "expected"), list(expectations()))
def test_converted_volumes_match_the_oracle(data, name, expected, tmp_path, falx):
    assert falx("convert", data / name, "--out", tmp_path).status == 0
    images = [nib.as_closest_canonical(nib.load(path)) for path in tmp_path.glob("*.nii.gz")]
    assert len(images) == len(expected)
    for volume in expected:
        assert any(matches(image, volume) for image in images), volume


def test_a_missing_slice_splits_the_series_and_is_named(data):
    study = scan([data / "formats/missing_slice_siemens_t2"]).only_study()
    assert [s.geometry.shape[2] for s in study.series] == [4, 4]
    assert [s.geometry.spacing[2] for s in study.series] == pytest.approx([2.5, 2.5], abs=0.01)
    assert "gap of 5 mm" in study.warnings[0]


def test_two_orientations_are_two_volumes(data):
    series = [
        s for study in scan([data / "formats/irregular_orientation"]).studies for s in study.series
    ]
    shapes = sorted(s.geometry.reoriented("RAS").shape for s in series)
    assert shapes == [(2, 288, 288), (288, 288, 2)]


def test_a_disc_keeps_patients_apart_and_every_image_opens(data):
    catalog = scan([data / "formats/dicomdir_pydicom/DICOMDIR"])
    assert {study.patient.id for study in catalog.studies} == {"98890234", "77654033"}
    series = [s for study in catalog.studies for s in study.series]
    assert sum(s.load().data.shape[2] * s.time_points for s in series) == 31
    assert not catalog.unreadable


def test_raw_data_is_named_as_no_image(data, falx):
    result = falx("info", data / "formats/nonimage_philips_raw")
    assert result.status == 2
    assert "not an image" in result.err


def values_of(path):
    return scan([path]).only_study().series[0].load().data.astype(float)


@pytest.mark.parametrize(
    ("name", "twin", "tolerance"),
    [
        ("derived_htj2k_lossless", "derived_deflated", 0),
        ("derived_jpegll_p14", "derived_deflated", 0),
        ("derived_jpegls_near", "derived_deflated", 2),
        ("derived_jpeg_extended12", "derived_deflated", 3),
        ("MR2_J2KI", "MR2_J2KR", 16),
        ("emri_small_RLE", "emri_small", 0),
        ("emri_small_big_endian", "emri_small", 0),
        ("emri_small_jpeg_2k_lossless", "emri_small", 0),
        ("emri_small_jpeg_ls_lossless", "emri_small", 0),
    ],
)
def test_compression_changes_no_value(data, name, twin, tolerance):
    a, b = (values_of(data / f"formats/codec_singles/{n}.dcm") for n in (name, twin))
    assert np.abs(a - b).mean() <= tolerance


@pytest.mark.parametrize("name", ["derived_jpeg_baseline8", "nema-mr1_jply"])
def test_lossy_jpeg_decodes_to_a_smooth_image(data, name):
    image = values_of(data / f"formats/codec_singles/{name}.dcm")[:, :, 0]
    assert np.corrcoef(image[1:].ravel(), image[:-1].ravel())[0, 1] > 0.9


def test_the_clinical_seg_lies_where_it_was_drawn(data):
    expected = json.loads((data / "clinical/expected.json").read_text())["seg"]["remind022/SEG"]
    study = scan([data / "clinical/remind022"]).only_study()
    for mask in (load_mask(study.masks[0]), place_mask(study.masks[0], study.series[0])):
        assert np.count_nonzero(mask.data) == expected["voxels"]
        center = center_of_mass(mask.data, mask.geometry.affine)
        assert center == pytest.approx(expected["com_ras"], abs=0.05)


@pytest.mark.parametrize(
    ("drawn_on", "opened_on"),
    [("nifti/avg152T1_RL.nii.gz", "nifti/avg152T1_LR.nii.gz"), ("siemens_sag_2d",) * 2],
)
def test_a_mask_keeps_its_place_in_the_head(data, tmp_path, drawn_on, opened_on):
    source, target = (
        scan([data / "formats" / n]).only_study().series[0] for n in (drawn_on, opened_on)
    )
    converted = tmp_path / "converted.nii.gz"
    converted.write_bytes(nifti.encode([source.voxels.read(0, UNATTENDED)], source.geometry))
    image = nib.as_closest_canonical(nib.load(converted))
    drawn = np.zeros(image.shape, np.uint8)
    drawn[1:3, 10:20, 30:35] = 1
    nib.save(nib.Nifti1Image(drawn, image.affine), tmp_path / "drawn.nii")
    placed = place_mask(scan_mask(tmp_path / "drawn.nii"), target)
    center = center_of_mass(placed.data, target.geometry.affine)
    assert center == pytest.approx(center_of_mass(drawn, image.affine), abs=0.01)
