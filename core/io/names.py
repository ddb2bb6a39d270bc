"""What a file name or a series description says about an image."""

import re

from core.imaging.study import SequenceKind

_T1 = {"t1", "t1w", "t1n", "t1wi", "t1pre", "mprage", "bravo", "spgr", "fspgr"}
_T1CE = {"t1ce", "t1c", "t1gd", "t1gad", "t1wce", "t1post", "t1km", "ct1", "cet1"}
_T2 = {"t2", "t2w", "t2wi"}
_FLAIR = {"flair", "t2f", "t2flair", "tirm", "darkfluid", "fluid", "fla"}
_CONTRAST = {"ce", "c", "gd", "gad", "gado", "km", "post", "postcontrast", "postgad", "contrast"}
_NO_CONTRAST = {"pre", "precontrast", "pregad", "non", "no", "wo", "without", "native"}
_OTHER_IMAGE = {
    *("localizer", "localiser", "scout", "survey", "dwi", "dti", "adc", "diff", "trace", "swi"),
    *("sub", "subtraction", "star", "t2star", "hemo", "perf", "perfusion", "map", "mip", "bold"),
}
_MASK = {
    *("seg", "segm", "segmentation", "mask", "label", "labels", "regions", "gt", "truth", "roi"),
    *("glistrboost", "manuallycorrected"),
}
_TECHNIQUE = {
    *("ax", "axial", "tra", "sag", "sagittal", "cor", "coronal", "2d", "3d", "tse", "fse", "se"),
    *("space", "cube", "dark", "fs", "iso", "1mm", "brain", "bet", "ss", "skull", "stripped"),
    *("skullstripped", "reg", "registered", "n4", "tumor", "tumour", "lesion", "weighted"),
}
_KNOWN = _T1 | _T1CE | _T2 | _FLAIR | _CONTRAST | _NO_CONTRAST | _MASK | _TECHNIQUE


def _words(name: str) -> list[str]:
    # In BIDS, "sub-01" is no subtraction and "ses-post" no contrast; "ce-" names any agent.
    name = re.sub(r"(?<![^\W_])ce-[^\W_]+(?=_)", "ce", name.casefold().replace("*", " star "))
    name = re.sub(r"(^sub|(?<![^\W_])ses)-", r"\1", re.sub(r"\bw/o\b", "wo", name))
    return re.findall(r"[^\W_]+", name)


def sequence_in(name: str, *, contrast_given: bool = False) -> SequenceKind | None:
    words = _words(name)
    found = set(words)
    if found & _OTHER_IMAGE:
        return None
    if found & _T1CE:
        return SequenceKind.T1CE
    if found & _T1:  # Also "T1 FLAIR", which is T1-weighted.
        # A word before the sequence's may be part of a case's name, as in "patient_c_t1".
        start = next(index for index, word in enumerate(words) if word in _T1)
        nearby = set(words[start:]) | (set(words[:start]) - {"c", "no"})
        enhanced = (contrast_given or nearby & _CONTRAST) and not nearby & _NO_CONTRAST
        return SequenceKind.T1CE if enhanced else SequenceKind.T1
    if found & _FLAIR:
        return SequenceKind.FLAIR
    return SequenceKind.T2 if found & _T2 else None


def names_a_mask(name: str) -> bool:
    return bool(_MASK.intersection(_words(name)))


def case_words(name: str) -> tuple[str, ...]:
    """Return the words that could tell one patient or date from another."""
    words = _words(name)
    is_t1 = bool((_T1 | _T1CE).intersection(words))
    # Only a T1 is before or after contrast; elsewhere "pre" and "post" may tell dates apart.
    ignored = _KNOWN if is_t1 else _KNOWN - _CONTRAST - _NO_CONTRAST
    start = next((i for i, word in enumerate(words) if word in _T1 | _T1CE), 0)
    return tuple(
        word
        for index, word in enumerate(words)
        if word not in ignored or (index < start and word in {"c", "no", "pre", "post"})
    )


def case_name(name: str) -> str:
    """Return a file's name without the words at its end that say which image it is."""
    own = case_words(name)
    while (last := re.search(r"[\W_]*([^\W_]+)[\W_]*$", name)) and (
        last[1].casefold() in _KNOWN - set(own)
    ):
        name = name[: last.start()]
    return name
