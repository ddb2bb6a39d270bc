"""Finding a file's pixel data while its header is read, and decoding it later."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import numpy as np
from pydicom import Dataset, FileMetaDataset, dcmread, uid
from pydicom.dataelem import RawDataElement
from pydicom.filereader import data_element_generator
from pydicom.pixels.decoders.base import get_decoder
from pydicom.pixels.processing import apply_color_lut

from core.errors import InputError, reading
from core.imaging.geometry import Array
from core.io.dicom.tags import Tags
from core.io.files import File, open_binary

_LUMINANCE = np.array([0.299, 0.587, 0.114], np.float32)
_KEYWORDS = {
    0x7FE00010: "PixelData",
    0x7FE00008: "FloatPixelData",
    0x7FE00009: "DoubleFloatPixelData",
}
_OPTIONS = {
    "rows": "Rows",
    "columns": "Columns",
    "samples_per_pixel": "SamplesPerPixel",
    "photometric_interpretation": "PhotometricInterpretation",
    "planar_configuration": "PlanarConfiguration",
    "bits_allocated": "BitsAllocated",
    "bits_stored": "BitsStored",
    "pixel_representation": "PixelRepresentation",
}


@dataclass(frozen=True)
class PixelData:
    syntax: uid.UID
    options: dict[str, Any]
    """What pydicom's decoders need to know of the header."""
    start: int
    """Its offset in the file, unless the whole file is deflated."""
    palette: Dataset | None

    @property
    def is_inverted(self) -> bool:
        return bool(self.options["photometric_interpretation"] == "MONOCHROME1")


def locate_pixels(
    file: File, stream: IO[bytes], size: int, header: Dataset, tags: Tags
) -> PixelData:
    """Describe the pixel data at which ``stream`` stands; fail now if it cannot be decoded."""
    syntax = header.file_meta.TransferSyntaxUID
    try:
        get_decoder(syntax)
    except NotImplementedError:
        cause = f"its pixels are stored as {syntax.name}, which Falx cannot decode"
        raise InputError(file, cause, "Export the study uncompressed.") from None
    stated = {option: tags.get(keyword) for option, keyword in _OPTIONS.items()}
    options = {
        "samples_per_pixel": 1,
        "photometric_interpretation": "MONOCHROME2",
        "planar_configuration": 0,
        "bits_stored": stated["bits_allocated"],
        "pixel_representation": 0,
        "number_of_frames": int(tags.number("NumberOfFrames")) or 1,
        "pixel_keyword": "PixelData",
        "allow_excess_frames": False,
    } | {option: value for option, value in stated.items() if value is not None}
    palette = header if options["photometric_interpretation"] == "PALETTE COLOR" else None
    if syntax.is_deflated:
        return PixelData(syntax, options, 0, palette)
    implicit, little_endian = map(bool, header.original_encoding)
    elements = data_element_generator(stream, implicit, little_endian, defer_size=0)  # type: ignore[arg-type]
    element = next(elements, None)
    if not isinstance(element, RawDataElement) or stream.tell() > size:
        raise EOFError("the pixels end early")
    options |= {"pixel_keyword": _KEYWORDS[element.tag], "pixel_vr": element.VR or "OW"}
    return PixelData(syntax, options, element.value_tell, palette)


def fetch(file: File, pixels: PixelData) -> "partial[Array]":
    """Read the stored bytes, and return the call that decodes them, which any process can make."""
    with reading(file, "DICOM"), open_binary(file) as stream:
        if pixels.syntax.is_deflated:
            stored = dcmread(stream).PixelData
        else:
            stream.seek(pixels.start)
            stored = stream.read()
    return partial(_decode, str(file), stored, pixels)


def _decode(subject: str, stored: bytes, pixels: PixelData) -> Array:
    """Return gray values as (frame, row, column), before rescaling."""
    options = pixels.options
    with reading(subject, f"decodable as {pixels.syntax.name}"):
        if pixels.syntax == uid.JPEGExtended12Bit and options["bits_stored"] > 8:
            values = _decode_12_bit_jpeg(stored, options)
        else:
            decoder = get_decoder(pixels.syntax)
            values, _ = decoder.as_array(stored, **options)
        if pixels.palette:
            values = apply_color_lut(values, pixels.palette)[..., :3]
        if pixels.palette or options["samples_per_pixel"] == 3:
            values = np.rint(values @ _LUMINANCE).astype(values.dtype)
        values = values.astype(values.dtype.newbyteorder("="), copy=False)
        return values.reshape(-1, options["rows"], options["columns"])


def _decode_12_bit_jpeg(stored: bytes, options: dict[str, Any]) -> Array:
    """Decode with SimpleITK, which reads only files. The file made for it holds no identifier."""
    import SimpleITK

    bare = Dataset()
    for option, keyword in _OPTIONS.items():
        setattr(bare, keyword, options[option])
    bare.PhotometricInterpretation = "MONOCHROME2"
    bare.NumberOfFrames = options["number_of_frames"]
    bare.SOPClassUID = uid.MultiFrameGrayscaleWordSecondaryCaptureImageStorage
    bare.SOPInstanceUID = uid.generate_uid()
    bare.PixelData = stored[: stored.rindex(b"\xfe\xff\xdd\xe0")]
    bare["PixelData"].VR = "OB"
    bare.file_meta = FileMetaDataset()
    bare.file_meta.TransferSyntaxUID = uid.JPEGExtended12Bit
    SimpleITK.ProcessObject.SetGlobalWarningDisplay(False)
    with TemporaryDirectory() as folder:
        path = Path(folder, "frame.dcm")
        bare.save_as(path, enforce_file_format=True)
        return np.asarray(SimpleITK.GetArrayFromImage(SimpleITK.ReadImage(str(path))))
