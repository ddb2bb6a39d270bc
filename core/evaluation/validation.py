"""Cross-validating a paper's pipeline on a labeled set, and fitting it for use."""

import time
from dataclasses import dataclass

import numpy as np
from sklearn.pipeline import Pipeline

from core.classification.pipelines import Recipe, columns_of, fit
from core.classification.selection import grouped_folds
from core.classification.stored import Card, StoredClassifier
from core.evaluation.dataset import Dataset
from core.imaging.geometry import Array
from core.task import UNATTENDED, Task

FOLDS = 5


@dataclass(frozen=True, eq=False)
class Run:
    """One pipeline, fitted on some cases and tested on the rest."""

    pipeline: Pipeline
    seconds: float
    training_accuracy: float
    confusion: Array
    """Of the test cases: a row for each true class, a column for each answer."""


def accuracy(confusion: Array) -> float:
    return float(confusion.trace() / confusion.sum())


def cross_validate(
    data: Dataset,
    recipe: Recipe,
    *,
    grouped: bool = True,
    repeats: int = 1,
    task: Task = UNATTENDED,
) -> list[Run]:
    """Return a run for each fold. Unless ``grouped``, cases are split at random, as papers do."""
    classes, truth = np.unique(data.labels, return_inverse=True)
    groups = data.groups if grouped else np.arange(len(truth))
    x, y = data.features[:, columns_of(data.paper, recipe)], data.labels[data.case_of]
    folds = [fold for seed in range(repeats) for fold in grouped_folds(truth, groups, FOLDS, seed)]
    runs = []
    for seed, (train, test) in enumerate(folds):
        rows, start = np.isin(data.case_of, train), time.perf_counter()
        step = task.part(seed / len(folds), (seed + 1) / len(folds))
        pipeline = fit(recipe, x[rows], y[rows], groups[data.case_of][rows], seed, step)
        seconds = time.perf_counter() - start
        votes = np.zeros((len(truth), len(pipeline.classes_)))
        np.add.at(votes, data.case_of, pipeline.predict_proba(x))
        answers = classes.searchsorted(pipeline.classes_)[votes.argmax(axis=1)]
        confusion = np.zeros((len(classes),) * 2, int)
        np.add.at(confusion, (truth[test], answers[test]), 1)
        runs.append(Run(pipeline, seconds, float((answers == truth)[train].mean()), confusion))
    return runs


def fit_classifier(data: Dataset, recipe: Recipe, task: Task = UNATTENDED) -> StoredClassifier:
    """Fit on all cases, and keep what prediction needs."""
    x = data.features[:, columns_of(data.paper, recipe)]
    pipeline = fit(recipe, x, data.labels[data.case_of], data.groups[data.case_of], 0, task)
    selector, model = pipeline["select"], pipeline["classify"]
    kept = np.arange(x.shape[1]) if selector is None else selector.get_support(indices=True)
    names = [recipe.features[column] for column in kept]
    card = Card(data.paper, model.kind, names, model.classes_.tolist(), data.sequences, data.planes)
    return StoredClassifier(card, {**model.arrays_, "knots": pipeline["scale"].knots_[:, kept]})
