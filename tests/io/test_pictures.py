import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from core.errors import InputError
from core.imaging.masks import load_mask
from core.io.catalog import scan
from core.io.masks import scan_mask
from tests.builders import only_series

GRAY = (np.add.outer(np.arange(30) * 5, np.arange(20) * 3)).astype(np.uint8)
CLEAN = Image.fromarray(GRAY)


@pytest.mark.parametrize(
    ("name", "mode"),
    [
        ("a.JPG", "L"),
        ("a.jpeg", "CMYK"),
        ("a.png", "RGB"),
        ("a.png", "RGBA"),
        ("a.png", "P"),
        ("a.png", "LA"),
        ("a.png", "I;16"),
        ("a.tif", "F"),
        ("a.TIFF", "CMYK"),
        ("a.bmp", "RGB"),
    ],
)
def test_pictures_as_people_save_them(tmp_path, name, mode):
    CLEAN.convert(mode).save(tmp_path / name, **({"quality": 98} if "j" in name.lower() else {}))
    series = only_series(tmp_path / name)
    assert series.load().data[:, :, 0].T.astype(float) == pytest.approx(GRAY, abs=2)
    assert not series.geometry.has_spacing
    assert not series.geometry.has_orientation


@pytest.mark.parametrize("ending", ["jpg", "png", "tif"])
def test_exif_rotation(tmp_path, ending):
    exif = Image.Exif()
    exif[0x0112] = 6
    CLEAN.rotate(90, expand=True).save(tmp_path / f"a.{ending}", exif=exif)
    assert only_series(tmp_path).load().data[:, :, 0].T.astype(int) == pytest.approx(GRAY, abs=3)


def test_a_png_under_a_jpeg_name(tmp_path):
    CLEAN.save(tmp_path / "a.jpg", "PNG")
    assert np.array_equal(only_series(tmp_path).load().data[:, :, 0].T, GRAY)


def test_pictures_are_separate_cases_unless_stacked_in_natural_order(tmp_path):
    for number in (1, 2, 10):
        Image.new("L", (4, 3), number).save(tmp_path / f"s{number}.png")
        Image.new("L", (4, 3), 255).save(tmp_path / f"s{number}_mask.png")
    assert [len(study.masks) for study in scan([tmp_path]).studies] == [1, 1, 1]
    stack = only_series(tmp_path, stack=True, spacing=(0.5, 0.5, 4))
    assert stack.load().data[0, 0].tolist() == [1, 2, 10]
    assert stack.geometry.voxel_ml == pytest.approx(0.001)


def test_a_stack_of_two_sizes_names_the_odd_file(tmp_path):
    CLEAN.save(tmp_path / "1.png")
    CLEAN.resize((5, 5)).save(tmp_path / "2.png")
    with pytest.raises(InputError, match=r"2\.png: 5 x 5"):
        scan([tmp_path], stack=True)


def test_the_pages_of_a_tiff_are_slices(tmp_path):
    CLEAN.save(tmp_path / "a.tif", save_all=True, append_images=[Image.fromarray(GRAY + 1)])
    assert np.array_equal(only_series(tmp_path).load().data.T, [GRAY, GRAY + 1])


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("side", [10_001, 50_000])
def test_an_oversized_picture_is_refused_from_its_header(tmp_path, side):
    CLEAN.save(path := tmp_path / "a.png")
    content = bytearray(path.read_bytes())
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    path.write_bytes(content)
    with pytest.raises(InputError, match="100 megapixels"):
        only_series(path)


def test_a_palette_mask_keeps_its_labels(tmp_path):
    labels = GRAY // 70
    image = Image.fromarray(labels)
    image.putpalette([0, 0, 0, 255, 0, 0, 0, 255, 0, 0, 0, 255])
    image.save(tmp_path / "drawn.png")
    assert np.array_equal(load_mask(scan_mask(tmp_path / "drawn.png")).data[:, :, 0].T, labels)
