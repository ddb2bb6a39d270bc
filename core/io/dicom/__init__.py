"""DICOM: headers become frames, frames become series."""
