"""Running one paper's experiment."""

from functools import partial
from pathlib import Path

import numpy as np

from core.classification.descriptors import FEATURE_NAMES
from core.errors import InputError
from core.evaluation.dataset import Dataset, load_dataset
from core.evaluation.experiments import plots
from core.evaluation.experiments.clustering import compare_segmenters, sample_slices
from core.evaluation.experiments.comparison import APART, compare, convergence
from core.evaluation.experiments.functions import race
from core.evaluation.experiments.rankings import describe_features
from core.evaluation.experiments.report import Report, Table
from core.task import UNATTENDED, Task

_CLAIMS: dict[str, dict[str, float | None]] = {
    "mvo": {"mvo": 0.842, "pso": 0.824, "bat": 0.841},
    "amsom-fkm": {"amsom": 0.998, "size": None},
    "iff-flicm": {"mhs-sca": 0.9912, "pso": None, "sca": None, "mhs": None},
    "symmetry": {"forest": 0.9585, "svm": None, "logistic": None, "bayes": None},
}
"""The variants that each paper compares, with the accuracy in its text, on its own data."""


def _mvo(data: Dataset, repeats: int, report: Report, task: Task) -> None:
    runs = compare(data, _CLAIMS["mvo"], repeats, report, task.part(0, 0.9))
    report.figures["convergence"] = convergence(runs, "select", "Out-of-bag accuracy")
    chosen = {
        variant: np.mean([run.pipeline["select"].support_ for run in runs[variant, APART]], axis=0)
        for variant in _CLAIMS["mvo"]
    }
    report.figures["selection"] = plots.panels(
        "Share of runs that kept each feature",
        {"": chosen},
        partial(plots.bars, names=FEATURE_NAMES["mvo"]),
        inches=(7, 9),
    )
    samples = sample_slices(data, report, task.part(0.9, 0.95))
    compare_segmenters(samples, ["mvo"], [0.0], report, task.part(0.95, 1))


def _amsom_fkm(data: Dataset, repeats: int, report: Report, task: Task) -> None:
    compare(data, _CLAIMS["amsom-fkm"], repeats, report, task.part(0, 0.1))
    samples = sample_slices(data, report, task.part(0.1, 0.2))
    methods = ["kmfcm", "som-fkm", "amsom", "amsom-fkm"]
    compare_segmenters(samples, methods, [0.0], report, task.part(0.2, 1))


def _iff_flicm(data: Dataset, repeats: int, report: Report, task: Task) -> None:
    runs = compare(data, _CLAIMS["iff-flicm"], repeats, report, task.part(0, 0.3))
    report.figures["convergence"] = convergence(runs, "classify", "Mean squared error in training")
    race(repeats, report, task.part(0.3, 0.5))
    samples = sample_slices(data, report, task.part(0.5, 0.55))
    methods = ["enfcm", "ndfcm", "flicm", "iff-flicm"]
    compare_segmenters(samples, methods, [0.0, 0.1], report, task.part(0.55, 1))


def _symmetry(data: Dataset, repeats: int, report: Report, task: Task) -> None:
    compare(data, _CLAIMS["symmetry"], repeats, report, task.part(0, 0.6))
    describe_features(data, report, task.part(0.6, 1))


_EXPERIMENTS = {
    "mvo": _mvo,
    "amsom-fkm": _amsom_fkm,
    "iff-flicm": _iff_flicm,
    "symmetry": _symmetry,
}


def run_experiment(
    paper: str,
    path: Path,
    *,
    repeats: int = 1,
    label_column: str | None = None,
    task: Task = UNATTENDED,
) -> Report:
    """Return a paper's tables and figures for a labeled folder or table.

    ``repeats`` is how often the five-fold cross-validation runs, each time with other folds.
    """
    if paper not in _EXPERIMENTS:
        raise InputError(paper, "no such experiment", f"Choose from {', '.join(_EXPERIMENTS)}.")
    if repeats < 1:
        raise InputError("repeats", f"it cannot be {repeats}", "Give 1 or more.")
    data = load_dataset(path, paper, label_column, task.part(0, 0.3))
    report = Report(warnings=list(data.warnings))
    _EXPERIMENTS[paper](data, repeats, report, task.part(0.3, 1))
    report.tables["features"] = Table(
        ("case", "label", "group", *FEATURE_NAMES[paper]),
        [
            (data.cases[case].name, data.cases[case].label, int(data.groups[case]), *row)
            for case, row in zip(data.case_of, data.features.tolist(), strict=True)
        ],
    )
    return report
