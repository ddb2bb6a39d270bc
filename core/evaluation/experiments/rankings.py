"""The symmetry paper's description and ranking of its 18 features."""

from functools import partial
from itertools import combinations

import numpy as np
from scipy import stats

from core.classification.descriptors import FEATURE_NAMES
from core.classification.estimators import QuantileScaler
from core.classification.selection import (
    CORRELATIONS,
    FOUR_CLASSIFIERS,
    best_share,
    feature_scores,
    grouped_folds,
    overall_ranks,
)
from core.evaluation.dataset import Dataset
from core.evaluation.experiments import plots
from core.evaluation.experiments.report import Report, Table
from core.evaluation.validation import FOLDS
from core.imaging.geometry import Array
from core.task import Task

_PERCENTILES = np.arange(10, 101, 10)
_DISTRIBUTIONS = {
    "histograms": (plots.histogram, ("Scaled difference", "Slices")),
    "quantiles": (plots.quantiles, ("Normal quantile", "Scaled difference")),
    "sorted_values": (plots.sorted_values, ("Share of slices", "Scaled difference")),
    "strips": (plots.strip, ("", "Scaled difference")),
    "densities": (plots.density, ("Scaled difference", "Density")),
}


def describe_features(data: Dataset, report: Report, task: Task) -> None:
    """Add what describes the whole set. No accuracy in the summary depends on it."""
    names, y = FEATURE_NAMES[data.paper], data.labels[data.case_of]
    x, groups = QuantileScaler().fit_transform(data.features), data.groups[data.case_of]
    by_class = {str(label): x[y == label] for label in np.unique(y)}
    means = {label: rows.mean(axis=0) for label, rows in by_class.items()}
    report.tables["averages"] = Table(
        ("feature", "all", *means), list(zip(names, x.mean(axis=0), *means.values(), strict=True))
    )
    scores = feature_scores(x, y, groups, task.part(0, 0.15))
    ranks = overall_ranks(scores)
    order = ranks.argsort()
    report.tables["rankings"] = Table(
        ("rank", "feature", *scores),
        [(int(ranks[i]), names[i], *(merit[i] for merit in scores.values())) for i in order],
    )
    draw_bars = partial(plots.bars, names=[names[i] for i in order])
    sorted_scores = {
        "Correlation with the class": {name: scores[name][order] for name in CORRELATIONS},
        "Mutual information": {"": scores["mutual_information"][order]},
        **{f"Accuracy alone: {name}": {"": scores[name][order]} for name in FOUR_CLASSIFIERS},
    }
    report.figures["rankings"] = plots.panels(
        "Features by overall rank", sorted_scores, draw_bars, columns=3, inches=(4.4, 3.8)
    )
    sorted_means = {"": {label: values[order] for label, values in means.items()}}
    report.figures["averages"] = plots.panels(
        "Mean scaled difference between the hemispheres", sorted_means, draw_bars, inches=(7, 5)
    )
    report.figures["correlations"] = plots.panels(
        "Correlation between features",
        _correlations(x),
        partial(plots.heat_map, names=names),
        inches=(5.4, 4.8),
    )
    _percentiles(data.features, y, groups, report, task.part(0.2, 0.5))
    contents = {n: {c: rows[:, i] for c, rows in by_class.items()} for i, n in enumerate(names)}
    for index, (name, (draw, axes)) in enumerate(_DISTRIBUTIONS.items()):
        task.report(0.5 + 0.1 * index, "Drawing")
        title = f"Left against right: {name.replace('_', ' ')}"
        report.figures[name] = plots.panels(
            title, contents, draw, columns=6, inches=(2.3, 2.0), axes=axes
        )


def _correlations(x: Array) -> dict[str, Array]:
    varying = np.flatnonzero(np.ptp(x, axis=0))
    matrices = {name: np.eye(x.shape[1]) for name in CORRELATIONS}
    for name, measure in CORRELATIONS.items():
        for i, j in combinations(varying, 2):
            matrices[name][i, j] = matrices[name][j, i] = measure(x[:, i], x[:, j])[0]
    return matrices


def _percentiles(features: Array, y: Array, groups: Array, report: Report, task: Task) -> None:
    """Rank on four fifths of the groups, and test each share of the features on the rest."""
    train, test = grouped_folds(y, groups, FOLDS, seed=0)[0]
    x = QuantileScaler().fit(features[train]).transform(features)
    scores = feature_scores(x[train], y[train], groups[train], task.part(0, 0.3))
    orders = {
        "correlation": overall_ranks({name: scores[name] for name in CORRELATIONS}),
        "mutual information": stats.rankdata(-scores["mutual_information"], "ordinal"),
        "overall rank": overall_ranks(scores),
    }
    lines: dict[str, dict[str, Array]] = {}
    for index, (name, build) in enumerate(FOUR_CLASSIFIERS.items()):
        task.report(0.3 + 0.7 * index / len(FOUR_CLASSIFIERS), "Trying shares of the features")
        lines[name] = {}
        for order, ranks in orders.items():
            subsets = (x.compress(best_share(ranks, p), axis=1) for p in _PERCENTILES.tolist())
            lines[name][order] = np.array(
                [build().fit(kept[train], y[train]).score(kept[test], y[test]) for kept in subsets]
            )
    report.tables["percentiles"] = Table(
        ("classifier", "ranked by", *(f"{percentile}%" for percentile in _PERCENTILES)),
        [(name, order, *values) for name, own in lines.items() for order, values in own.items()],
    )
    report.figures["percentiles"] = plots.panels(
        "Accuracy by the share of features kept",
        lines,
        partial(plots.curves, along=_PERCENTILES),
        axes=("Percentile", "Accuracy"),
    )
