import os

import pytest

from core.errors import InputError
from core.io import limits
from core.io.catalog import scan
from core.io.names import sequence_in
from core.io.worklist import Entry, list_cases, studies_in
from core.io.writing import write_files
from core.task import UNATTENDED
from tests.builders import noise, save_dicom_series, save_scan


@pytest.mark.parametrize(
    ("name", "sequence"),
    [
        ("BraTS2021_00000_t1ce", "t1ce"),
        ("BraTS-GLI-00000-000-t1n", "t1"),
        ("BraTS-GLI-00000-000-t1c", "t1ce"),
        ("BraTS-GLI-00000-000-t2f", "flair"),
        ("sub-01_ses-pre_ce-gadovist_T1w", "t1ce"),
        ("sub-01_ses-post_T1w", "t1"),
        ("sub-01_T2w", "t2"),
        ("AX T1 +C", "t1ce"),
        ("Sag T1 FLAIR", "t1"),
        ("t1_mprage_pre_contrast", "t1"),
        ("patient_c_t1", "t1"),
        ("t2_tirm_tra_dark-fluid", "flair"),
        ("AX T2* GRE", None),
        ("T1 post SUB", None),
        ("scan", None),
    ],
)
def test_sequences_by_name(name, sequence):
    assert sequence_in(name) == sequence


@pytest.mark.parametrize(
    ("files", "sizes"),
    [
        ("a_t1 a_t1ce a_T2 a_FLAIR a_seg", [4]),
        ("ax_t1_mprage 3d_flair mask", [2]),
        ("a_t1 a_flair b_t1 b_flair", [2, 2]),
        ("p1_t1_2020 p1_flair_2021", [1, 1]),
        ("p1_pre_flair p1_post_t2", [1, 1]),
        ("x/t1 y/flair", [1, 1]),
        ("T1/scan FLAIR/scan", [2]),
        ("flair out/segmentation out/asymmetry out/brain_mask", [1]),
    ],
)
def test_which_files_make_a_case(tmp_path, files, sizes):
    for name in files.split():
        save_scan(tmp_path / f"{name}.nii.gz", shape=(2, 2, 2))
    assert [len(study.series) for study in scan([tmp_path]).studies] == sizes


def test_files_named_one_by_one_are_one_case_unless_their_numbers_differ(tmp_path):
    a, b, c = (save_scan(tmp_path / f"{n}.nii") for n in ("my_t1_7", "other_flair_7", "my_t2_8"))
    assert len(scan([a, b]).studies) == 1
    assert len(scan([a, c]).studies) == 2


def test_too_many_files_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILES", 3)
    for index in range(4):
        (tmp_path / str(index)).touch()
    with pytest.raises(InputError, match="limit of 3 files"):
        scan([tmp_path])


def test_a_loop_of_links_ends(tmp_path):
    save_scan(tmp_path / "a" / "t1.nii")
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    assert len(scan([tmp_path]).studies) == 1


def listed(path):
    return list_cases(Entry("", (str(path),)), UNATTENDED).entries


def test_a_large_tree_is_listed_by_names_alone(tmp_path):
    source = save_scan(tmp_path / "source.nii.gz", shape=(2, 2, 2))
    root = tmp_path / "root"
    for number in range(30):
        for folder in (root / "flat", root / "nested" / f"n{number}"):
            folder.mkdir(parents=True, exist_ok=True)
            for role in ("t1", "flair", "seg"):
                os.link(source, folder / f"p{number}_{role}.nii.gz")
    (root / "docs").mkdir()
    (root / "docs" / "readme.txt").touch()
    entries = listed(root)
    assert [entry.name for entry in entries[:2] + entries[-1:]] == [
        "flat/p0",
        "flat/p1",
        "nested/n29",
    ]
    assert len(entries) == 60
    for entry in (entries[0], entries[-1]):
        (study,) = studies_in(entry, UNATTENDED)
        assert (entry.study, len(study.series), len(study.masks)) == (None, 2, 1)


def test_the_series_folders_of_one_study_are_not_parted(tmp_path):
    for patient in "AB":
        for number in range(4):
            tags = {"PatientID": patient, "SeriesInstanceUID": f"1.{number}"}
            save_dicom_series(tmp_path / patient / f"s{number}", noise((16, 2, 2)), **tags)
    assert [entry.name for entry in listed(tmp_path)] == ["A", "B"]
    (entry,) = listed(tmp_path / "A")
    assert len(entry.study.series) == 4


def test_files_are_written_whole_or_not_at_all(tmp_path):
    def files():
        yield "a", b"new"
        raise OSError(28, "No space left on device")

    (tmp_path / "a").write_bytes(b"old")
    with pytest.raises(InputError, match="No space"):
        write_files(tmp_path, files())
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("a", b"old")]


def test_post_in_every_name_is_a_date_and_not_contrast(tmp_path):
    for name in ("p1_post_t1", "p1_post_t1_post", "p1_post_flair"):
        save_scan(tmp_path / f"{name}.nii", shape=(2, 2, 2))
    assert [s.sequence for s in scan([tmp_path]).only_study().series] == ["t1", "t1ce", "flair"]
