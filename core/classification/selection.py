"""Choosing features: by an optimizer around a random forest, and by the sum of several ranks."""

from functools import cache
from typing import Self

import numpy as np
from scipy import stats
from sklearn import config_context
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin, mutual_info_classif
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.validation import validate_data

from core.classification.estimators import Logistic, NaiveBayes, RandomForest, SupportVectors
from core.imaging.geometry import Array
from core.optimizers.algorithms import minimize
from core.task import UNATTENDED, Task

FOUR_CLASSIFIERS = {
    "forest": RandomForest,
    "svm": SupportVectors,
    "logistic": Logistic,
    "bayes": NaiveBayes,
}
CORRELATIONS = {"pearson": stats.pearsonr, "spearman": stats.spearmanr, "kendall": stats.kendalltau}


class _Selector(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    support_: Array

    def _get_support_mask(self) -> Array:
        return self.support_


class WrapperSelector(_Selector):
    """Keep the features with which a small random forest is most accurate out of its bags.

    Whole groups are drawn into each bag. ``history_`` is the best accuracy after each iteration.
    """

    def __init__(
        self, optimizer: str = "mvo", iterations: int = 30, trees: int = 8, seed: int = 0
    ) -> None:
        self.optimizer, self.iterations, self.trees, self.seed = optimizer, iterations, trees, seed

    def fit(self, x: Array, y: Array, groups: Array | None = None, task: Task = UNATTENDED) -> Self:
        x, y = validate_data(self, x, y, dtype=np.float32)
        y = np.unique(y, return_inverse=True)[1]
        group = np.unique(np.arange(len(y)) if groups is None else groups, return_inverse=True)[1]
        count, rng = group.max() + 1, np.random.default_rng(self.seed)
        bags = rng.multinomial(count, np.full(count, 1 / count), self.trees)[:, group].astype(float)
        judged = (bags == 0).any(axis=0)

        # The same bags for every subset make the scores comparable. A RandomForestClassifier would
        # spend most of each of the 600 fits on checking its arguments.
        @cache
        def accuracy(subset: bytes) -> float:
            chosen = np.ascontiguousarray(x[:, np.frombuffer(subset, bool)])
            if not chosen.size or not judged.any():
                return 0.0
            votes, state = np.zeros((len(y), y.max() + 1)), np.random.RandomState(self.seed)
            for bag in bags:
                tree = DecisionTreeClassifier(max_depth=6, max_features="sqrt", random_state=state)
                tree.fit(chosen, y, bag, check_input=False)
                votes += tree.tree_.predict(chosen) * (bag == 0)[:, None]
            return float((votes.argmax(axis=1) == y)[judged].mean())

        with config_context(skip_parameter_validation=True, assume_finite=True):
            found = minimize(
                lambda positions: -np.array([accuracy(row.tobytes()) for row in positions > 0.5]),
                np.zeros(x.shape[1]),
                1,
                optimizer=self.optimizer,
                iterations=self.iterations,
                seed=self.seed,
                task=task,
            )
        self.support_ = (found.position > 0.5) | (found.position.max() <= 0.5)
        self.history_ = -found.history
        return self


def feature_scores(
    x: Array, y: Array, groups: Array | None = None, task: Task = UNATTENDED
) -> dict[str, Array]:
    """Return each feature's merit by three correlations, mutual information and four classifiers.

    A correlation is its largest magnitude with any one class. A classifier is given the feature
    alone, and is scored on a quarter of the groups.
    """
    classes, y = np.unique(y, return_inverse=True)
    indicators = [y == number for number in range(len(classes) == 2, len(classes))]
    scores = {
        name: np.array(
            [max(abs(measure(v, c * 1.0)[0]) for c in indicators) if np.ptp(v) else 0 for v in x.T]
        )
        for name, measure in CORRELATIONS.items()
    }
    scores["mutual_information"] = mutual_info_classif(x, y, random_state=0)
    groups = np.arange(len(y)) if groups is None else groups
    train, test = grouped_folds(y, groups, 4, seed=0)[0]
    for index, (name, build) in enumerate(FOUR_CLASSIFIERS.items()):
        task.report(index / len(FOUR_CLASSIFIERS), "Ranking features")
        model = RandomForest(trees=10) if build is RandomForest else build()
        scores[name] = np.array(
            [model.fit(v[train, None], y[train]).score(v[test, None], y[test]) for v in x.T]
        )
    return scores


def overall_ranks(scores: dict[str, Array]) -> Array:
    """Return each feature's place, from 1, by the sum of its ranks."""
    totals = sum(stats.rankdata(-merit) for merit in scores.values())
    return np.asarray(stats.rankdata(totals, "ordinal"))


def best_share(ranks: Array, percentile: float) -> Array:
    return np.asarray(ranks <= max(round(len(ranks) * percentile / 100), 1))


class RankSelector(_Selector):
    """Keep this percentile of the features, by their overall rank."""

    def __init__(self, percentile: float = 50) -> None:
        self.percentile = percentile

    def fit(self, x: Array, y: Array, groups: Array | None = None, task: Task = UNATTENDED) -> Self:
        x, y = validate_data(self, x, y)
        self.ranks_ = overall_ranks(feature_scores(x, y, groups, task))
        self.support_ = best_share(self.ranks_, self.percentile)
        return self


def grouped_folds(y: Array, groups: Array, folds: int, seed: int) -> list[tuple[Array, Array]]:
    """Return training and test rows that share no group; fewer folds if a class has few groups."""
    fewest = min(len(np.unique(groups[y == label])) for label in np.unique(y))
    splitter = StratifiedGroupKFold(max(min(folds, fewest), 2), shuffle=True, random_state=seed)
    return [(train, test) for train, test in splitter.split(y, y, groups) if len(test)]
