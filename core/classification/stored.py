"""A fitted classifier as a file of plain arrays."""

import io
import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

import resources
from core.classification.descriptors import FEATURE_NAMES
from core.classification.predictors import PREDICTORS, Arrays, rescale
from core.errors import InputError, reading
from core.imaging.geometry import Array

FORMAT_VERSION = 1
UNKNOWN_SEQUENCE = "unknown"


@dataclass(frozen=True)
class Card:
    """What a classifier reads, what it answers, and what it has seen."""

    paper: str
    kind: str
    features: list[str]
    classes: list[str]
    sequences: list[str]
    planes: list[str]
    version: int = FORMAT_VERSION


@dataclass(frozen=True, eq=False)
class StoredClassifier:
    card: Card
    arrays: Arrays
    """The model's own, and the ``knots`` that scale its features."""

    def probabilities(self, descriptions: Array) -> Array:
        """Return a column for each class, from rows of all the features of the card's paper."""
        columns = [FEATURE_NAMES[self.card.paper].index(name) for name in self.card.features]
        scaled = rescale(descriptions[:, columns], self.arrays["knots"])
        return PREDICTORS[self.card.kind](scaled, self.arrays)

    def encode(self) -> bytes:
        buffer = io.BytesIO()
        card = np.array(json.dumps(asdict(self.card)))
        np.savez_compressed(buffer, card=card, **self.arrays)  # type: ignore[arg-type]
        return buffer.getvalue()


def shipped_file(paper: str) -> Path:
    return resources.ROOT / "models" / f"{paper}.npz"


def load_classifier(path: Path) -> StoredClassifier:
    """Read a classifier, and try it once, so that a damaged one fails before any analysis."""
    remedy = "Choose a classifier.npz written by 'falx train classifier'."
    if not path.is_file():
        raise InputError(path, "no such file", remedy)
    try:
        with reading(path, "a Falx classifier"), np.load(path, allow_pickle=False) as stored:
            arrays = dict(stored)
            card = Card(**json.loads(str(arrays.pop("card"))))
            if card.version != FORMAT_VERSION:
                raise ValueError(f"format {card.version}, where {FORMAT_VERSION} is read")
            classifier = StoredClassifier(card, arrays)
            trial = classifier.probabilities(np.zeros((1, len(FEATURE_NAMES[card.paper]))))
            if trial.shape != (1, len(card.classes)) or not np.isclose(trial.sum(), 1):
                raise ValueError("it gives no probabilities")
    except InputError as error:
        raise InputError(path, error.cause, remedy) from error
    return classifier
