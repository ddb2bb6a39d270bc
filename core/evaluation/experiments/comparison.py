"""Every paper's classification table: its variants under the paper's protocol, and under ours."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from core.classification.pipelines import RECIPES
from core.evaluation.dataset import Dataset
from core.evaluation.experiments import plots
from core.evaluation.experiments.report import Report, Table
from core.evaluation.validation import Run, accuracy, cross_validate
from core.imaging.geometry import Array
from core.io.tables import Cell
from core.task import Task

RANDOM, APART = "random split", "groups apart"
Runs = dict[tuple[str, str], list[Run]]
"""By variant and protocol."""


def compare(
    data: Dataset, published: Mapping[str, float | None], repeats: int, report: Report, task: Task
) -> Runs:
    """Cross-validate the variants in ``published``, which holds the accuracy that each claims."""
    trials = [(variant, protocol) for variant in published for protocol in (RANDOM, APART)]
    runs = {
        (variant, protocol): cross_validate(
            data,
            RECIPES[data.paper][variant],
            grouped=protocol == APART,
            repeats=repeats,
            task=task.part(index / len(trials), (index + 1) / len(trials)),
        )
        for index, (variant, protocol) in enumerate(trials)
    }
    pooled = {trial: np.sum([run.confusion for run in runs[trial]], axis=0) for trial in trials}
    classes, sizes = np.unique(data.labels, return_counts=True)
    report.tables["summary"] = Table(
        ("variant", "accuracy in the paper", RANDOM, APART, "commonest class"),
        [
            (
                v,
                claim,
                *(accuracy(pooled[v, p]) for p in (RANDOM, APART)),
                sizes.max() / sizes.sum(),
            )
            for v, claim in published.items()
        ],
    )
    report.tables["runs"] = Table(
        ("variant", "protocol", "run", "seconds", "training accuracy", "test accuracy", "features"),
        [
            (*trial, number, *_measures(run))
            for trial in trials
            for number, run in enumerate(runs[trial], 1)
        ],
    )
    report.tables["classes"] = Table(
        ("variant", "protocol", "class", "precision", "sensitivity", "specificity", "F1"),
        [
            (*trial, str(name), *_class_measures(pooled[trial], index))
            for trial in trials
            for index, name in enumerate(classes)
        ],
    )
    report.figures["confusion"] = plots.panels(
        "Confusion matrices, with groups kept apart",
        {variant: pooled[variant, APART] for variant in published},
        partial(plots.confusion, names=classes.tolist()),
        axes=("Answer", "True class"),
    )
    return runs


def convergence(runs: Runs, step: str, measure: str) -> bytes:
    """Draw the mean course of the optimizer in one step of the pipelines."""
    lines = {
        variant: np.mean([run.pipeline[step].history_ for run in own], axis=0)
        for (variant, protocol), own in runs.items()
        if protocol == APART
    }
    return plots.panels(
        "Convergence", {"": lines}, plots.curves, inches=(6.5, 3.6), axes=("Iteration", measure)
    )


def _measures(run: Run) -> list[Cell]:
    kept = run.pipeline["classify"].n_features_in_
    return [run.seconds, run.training_accuracy, accuracy(run.confusion), kept]


def _class_measures(confusion: Array, index: int) -> list[Cell]:
    hits, answered, true = (
        confusion[index, index],
        confusion[:, index].sum(),
        confusion[index].sum(),
    )
    specificity = 1 - (answered - hits) / (confusion.sum() - true)
    return [
        hits / answered if answered else None,
        hits / true,
        specificity,
        2 * hits / (answered + true),
    ]
