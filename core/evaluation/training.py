"""Fitting a paper's classifier to a user's labeled set, with an honest account of its accuracy."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from core.classification.pipelines import recipe_for
from core.classification.stored import StoredClassifier
from core.evaluation.dataset import Dataset, load_dataset
from core.evaluation.validation import accuracy, cross_validate, fit_classifier
from core.imaging.geometry import Array
from core.task import UNATTENDED, Task


@dataclass(frozen=True, eq=False)
class Trained:
    classifier: StoredClassifier
    data: Dataset
    confusion: Array
    """From cross-validation with groups kept apart."""

    @property
    def summary(self) -> str:
        sizes = self.confusion.sum(axis=1)
        return (
            f"Cross-validated accuracy {accuracy(self.confusion):.3f} on {sizes.sum()} cases in "
            f"{len(np.unique(self.data.groups))} groups; balanced accuracy "
            f"{(self.confusion.diagonal() / sizes).mean():.3f}. "
            f"Always giving the commonest class scores {sizes.max() / sizes.sum():.3f}."
        )

    def files(self) -> list[tuple[str, bytes]]:
        card = self.classifier.card
        lines = [
            f"# Classifier: {card.paper}, {card.kind}\n",
            f"{self.summary}\n",
            f"- Sequences: {', '.join(card.sequences)}",
            f"- Planes: {', '.join(card.planes)}",
            f"- Features: {', '.join(card.features)}\n",
            f"| True class | {' | '.join(f'Answered {name}' for name in card.classes)} |",
            "| --- " * (len(card.classes) + 1) + "|",
            *(
                f"| {name} | {' | '.join(map(str, row))} |"
                for name, row in zip(card.classes, self.confusion, strict=True)
            ),
        ]
        text = "\n".join([*lines, ""]).encode(errors="replace")
        return [("classifier.npz", self.classifier.encode()), ("classifier.md", text)]


def train_classifier(
    path: Path,
    paper: str,
    *,
    variant: str | None = None,
    label_column: str | None = None,
    task: Task = UNATTENDED,
) -> Trained:
    recipe = recipe_for(paper, variant)
    data = load_dataset(path, paper, label_column, task.part(0, 0.6))
    runs = cross_validate(data, recipe, task=task.part(0.6, 0.93))
    confusion = np.sum([run.confusion for run in runs], axis=0)
    return Trained(fit_classifier(data, recipe, task.part(0.93, 1)), data, confusion)
