"""Each paper's pipelines: scale, select, classify."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from sklearn.pipeline import Pipeline

from core.classification import estimators
from core.classification.descriptors import FEATURE_NAMES, LESION_AREA
from core.classification.selection import FOUR_CLASSIFIERS, RankSelector, WrapperSelector
from core.errors import InputError
from core.imaging.geometry import Array
from core.task import UNATTENDED, Task

_RANKS = 17
"""Knots for features with long tails, which would otherwise crowd into one end of the scale."""


def _pipeline(knots: int, selector: object, model: estimators.ArrayClassifier) -> Pipeline:
    scaler = estimators.QuantileScaler(knots)
    return Pipeline([("scale", scaler), ("select", selector), ("classify", model)])


def _wrapper(optimizer: str, seed: int) -> Pipeline:
    forest = estimators.RandomForest(smallest_leaf=3, seed=seed)
    return _pipeline(2, WrapperSelector(optimizer, seed=seed), forest)


def _ranked(classifier: str, seed: int) -> Pipeline:
    return _pipeline(2, RankSelector(), FOUR_CLASSIFIERS[classifier]())


def _elm(optimizer: str | None, seed: int) -> Pipeline:
    return _pipeline(_RANKS, None, estimators.ExtremeLearningMachine(optimizer, seed=seed))


@dataclass(frozen=True)
class Recipe:
    build: Callable[[int], Pipeline]
    """Takes the seed."""
    features: tuple[str, ...]


def _recipes(paper: str, build: Callable[..., Pipeline], *names: str) -> dict[str, Recipe]:
    return {name: Recipe(partial(build, name), FEATURE_NAMES[paper]) for name in names}


RECIPES = {
    "mvo": _recipes("mvo", _wrapper, "mvo", "pso", "bat"),
    "amsom-fkm": {
        "amsom": Recipe(
            lambda _: _pipeline(_RANKS, None, estimators.MapClassifier()),
            FEATURE_NAMES["amsom-fkm"][:-1],
        ),
        "size": Recipe(lambda _: _pipeline(2, None, estimators.SizeRule()), (LESION_AREA,)),
    },
    "iff-flicm": {
        **_recipes("iff-flicm", _elm, "mhs-sca", "pso", "sca", "mhs", "hs", "mvo", "bat"),
        "plain": Recipe(partial(_elm, None), FEATURE_NAMES["iff-flicm"]),
    },
    "symmetry": _recipes("symmetry", _ranked, *FOUR_CLASSIFIERS),
}
"""By paper and variant. The paper's own proposal comes first."""


def recipe_for(paper: str, variant: str | None) -> Recipe:
    if paper not in RECIPES:
        raise InputError(paper, "no such classifier", f"Choose from {', '.join(RECIPES)}.")
    variants = RECIPES[paper]
    if variant and variant not in variants:
        remedy = f"Choose from {', '.join(variants)}."
        raise InputError(variant, f"no such variant of {paper}", remedy)
    return variants[variant or next(iter(variants))]


def columns_of(paper: str, recipe: Recipe) -> Array:
    """Return where the recipe's features stand among the paper's."""
    return np.array([FEATURE_NAMES[paper].index(name) for name in recipe.features])


def fit(
    recipe: Recipe, x: Array, y: Array, groups: Array | None, seed: int, task: Task = UNATTENDED
) -> Pipeline:
    """Return the fitted pipeline. Its selector sees only these rows, and keeps ``groups`` apart."""
    pipeline = recipe.build(seed)
    if pipeline["select"] is None:
        return pipeline.fit(x, y, classify__task=task)
    return pipeline.fit(
        x,
        y,
        select__groups=groups,
        select__task=task.part(0, 0.9),
        classify__task=task.part(0.9, 1),
    )
