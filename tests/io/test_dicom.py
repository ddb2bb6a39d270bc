import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydicom import Dataset, dcmread, uid

from core.errors import InputError
from core.imaging.masks import place_mask
from core.io.catalog import scan
from core.io.dicom import values
from core.task import Task
from tests.builders import dicom_slice, noise, only_series, save_dicom_series

DATA = noise((6, 40, 34), dtype=np.uint16)


def test_geometry_comes_from_positions_and_is_ras(tmp_path):
    save_dicom_series(tmp_path, DATA)
    series = only_series(tmp_path)
    assert np.array_equal(series.load().data, DATA.T)
    assert series.geometry.to_world((3, 2, 1)) == pytest.approx((-13, -24, 6))
    assert series.geometry.spacing == pytest.approx((1, 2, 6))
    assert series.sequence == "t2"


@pytest.mark.parametrize("syntax", [uid.RLELossless, uid.JPEGLSLossless, uid.JPEG2000Lossless])
def test_compressed_pixels_are_decoded_by_the_helper(tmp_path, syntax):
    save_dicom_series(tmp_path, DATA, syntax=syntax)
    with ThreadPoolExecutor(1) as pool:
        assert np.array_equal(only_series(tmp_path).load(Task(helper=lambda: pool)).data, DATA.T)


@given(st.sets(st.integers(0, 11), min_size=2))
def test_whatever_slices_are_missing_the_rest_lie_where_they_were(tmp_path_factory, kept):
    folder, kept = tmp_path_factory.mktemp("gaps"), sorted(kept)
    data = np.array(kept, np.uint16)[:, None, None] * np.ones((1, 2, 2), np.uint16)
    save_dicom_series(folder, data, [2.5 * index for index in kept])
    found = [
        (series.geometry.to_world((0, 0, k))[2], 2.5 * series.load().data[0, 0, k])
        for series in scan([folder]).only_study().series
        for k in range(series.geometry.shape[2])
    ]
    assert len(found) == len(kept)
    assert all(place == pytest.approx(true) for place, true in found)


@pytest.mark.parametrize("syntax", [None, uid.RLELossless])
def test_a_truncated_slice_is_named_and_the_rest_opens(tmp_path, syntax):
    cut = save_dicom_series(tmp_path, DATA, syntax=syntax)[3]
    cut.write_bytes(cut.read_bytes()[:-300])
    study = scan([tmp_path]).only_study()
    assert [series.geometry.shape[2] for series in study.series] == [3, 2]
    assert any("gap of 12 mm" in warning for warning in study.warnings)
    assert any(cut.name in warning and "cut short" in warning for warning in study.warnings)


def test_each_slice_has_its_own_rescale(tmp_path):
    for index in range(3):
        dataset = dicom_slice(DATA[0], (0, 0, index), RescaleSlope=index + 1, RescaleIntercept=-5)
        dataset.save_as(tmp_path / f"{index}.dcm", enforce_file_format=True)
    assert np.array_equal(only_series(tmp_path).load().data[:, :, 2], DATA[0].T * 3.0 - 5)


def test_monochrome1_reads_like_the_clean_image(tmp_path):
    save_dicom_series(tmp_path, 4095 - DATA, photometric="MONOCHROME1")
    assert np.array_equal(only_series(tmp_path).load().data, DATA.T)


def test_repeated_positions_are_separate_volumes_but_copies_are_not(tmp_path):
    save_dicom_series(tmp_path / "a", DATA, EchoTime=10, AcquisitionNumber=1)
    save_dicom_series(tmp_path / "b", DATA + 1, EchoTime=10, AcquisitionNumber=2)
    save_dicom_series(tmp_path / "c", DATA + 2, EchoTime=90)
    shutil.copytree(tmp_path / "c", tmp_path / "copy of c")
    first, second = scan([tmp_path]).only_study().series
    assert (first.time_points, second.time_points) == (2, 1)
    assert np.array_equal(second.load().data, DATA.T + 2)


@pytest.mark.parametrize("packed", [False, True])
def test_a_disc_with_strays_keeps_its_patients_and_dates_apart(tmp_path, packed):
    disc = tmp_path / "disc"
    save_dicom_series(disc / "DICOM/A", DATA)
    save_dicom_series(disc / "DICOM/B", DATA, PatientID="P2")
    save_dicom_series(disc / "DICOM/C", DATA, StudyDate="20250101")
    for stray in ("viewer.exe", "REPORT.PDF", "DICOM/A/._IM001", "logo.png"):
        (disc / stray).write_bytes(b"stray")
    path = tmp_path / shutil.make_archive(disc, "zip", disc) if packed else disc
    catalog = scan([path])
    assert [s.name for s in catalog.studies] == ["P1 2024-01-31", "P2 2024-01-31", "P1 2025-01-01"]
    assert np.array_equal(catalog.studies[1].series[0].load().data, DATA.T)
    assert (len(catalog.ignored), len(catalog.unreadable)) == (3, 0)
    with pytest.raises(InputError, match="3 cases"):
        catalog.only_study()


@pytest.mark.filterwarnings("ignore")
def test_absent_and_invalid_tags_do_not_matter(tmp_path):
    tags = {"PatientSex": "0000", "SliceThickness": "", "StudyDate": "31/1/24", "PatientName": None}
    save_dicom_series(tmp_path, DATA, SeriesInstanceUID=None, StudyInstanceUID=None, **tags)
    assert only_series(tmp_path).geometry.spacing == pytest.approx((1, 2, 6))


def test_names_in_other_scripts(tmp_path):
    save_dicom_series(tmp_path, DATA, SpecificCharacterSet="ISO_IR 192", PatientName="王^小東")
    assert scan([tmp_path]).only_study().patient.name == "王, 小東"


def test_a_file_without_a_preamble(tmp_path):
    dataset = Dataset(dicom_slice(DATA[0], (0, 0, 0)))
    dataset.save_as(tmp_path / "OLD", implicit_vr=True, little_endian=True)
    assert np.array_equal(only_series(tmp_path / "OLD").load().data[:, :, 0], DATA[0].T)


def test_without_a_position_nothing_is_invented(tmp_path):
    save_dicom_series(tmp_path, DATA[:1], ImageOrientationPatient=None, PixelSpacing=None)
    geometry = only_series(tmp_path).geometry
    assert not geometry.has_orientation
    assert not geometry.has_spacing


def test_an_undecodable_syntax_is_named(tmp_path):
    (path,) = save_dicom_series(tmp_path, DATA[:1], syntax=uid.RLELossless)
    dataset = dcmread(path)
    dataset.file_meta.TransferSyntaxUID = uid.MPEG2MPML
    dataset.save_as(path)
    with pytest.raises(InputError, match="MPEG2"):
        only_series(path)


def test_text_named_dcm_is_named(tmp_path):
    (tmp_path / "notes.dcm").write_text("Dear colleague, " * 30)
    with pytest.raises(InputError, match=r"notes\.dcm.*not DICOM"):
        only_series(tmp_path / "notes.dcm")


def item(**tags):
    dataset = Dataset()
    dataset.update(tags)
    return [dataset]


def test_a_sparse_seg_with_nested_segments(tmp_path):
    save_dicom_series(tmp_path, DATA)
    frames = np.zeros((3, 4, 4), np.uint8)
    frames[0, 1, 1], frames[1:, :3, :3] = 255, 255
    seg = dicom_slice(
        frames, (0, 0, 0), Modality="SEG", SeriesInstanceUID="1.2.3.9", SpacingBetweenSlices=6
    )
    names = {1: "Enhancing tumor", 2: "Peritumoral edema"}
    seg.SegmentSequence = [item(SegmentNumber=n, SegmentLabel=name)[0] for n, name in names.items()]
    seg.PerFrameFunctionalGroupsSequence = [
        item(
            PlanePositionSequence=item(ImagePositionPatient=[15, 24, depth]),
            SegmentIdentificationSequence=item(ReferencedSegmentNumber=number),
        )[0]
        for number, depth in ((1, 6), (2, 6), (2, 24))
    ]
    seg.save_as(tmp_path / "seg.dcm", enforce_file_format=True)
    study = scan([tmp_path]).only_study()
    expected = np.zeros(DATA.T.shape, np.uint8)
    expected[5:8, 2:5, (1, 4)], expected[6, 3, 1] = 2, 3
    assert np.array_equal(place_mask(study.masks[0], study.series[0]).data, expected)


def test_a_decoder_that_aborts_takes_only_its_own_process_down(falx, tmp_path, monkeypatch):
    save_dicom_series(tmp_path / "in", DATA[:1], syntax=uid.RLELossless)
    with monkeypatch.context() as patch:
        patch.setattr(values, "fetch", lambda *_: os.abort)
        outcome = falx("convert", tmp_path / "in", "--out", tmp_path / "out")
    assert outcome.status == 2
    assert "IM001: its compressed pixels" in outcome.err
    assert falx("convert", tmp_path / "in", "--out", tmp_path / "out").status == 0
