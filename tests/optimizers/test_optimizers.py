from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import Cancelled
from core.optimizers.algorithms import OPTIMIZERS, minimize
from core.optimizers.functions import FUNCTIONS, shifted, sphere
from core.segmentation.thresholds import entropy_thresholds, kapur_entropy
from core.task import Task


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_each_beats_random_search_on_a_shifted_bowl(optimizer):
    bowl = shifted(sphere, 10)
    found = minimize(bowl, [-10] * 6, 10, optimizer=optimizer, iterations=150)
    blind = bowl(np.random.default_rng(0).uniform(-10, 10, (found.evaluations, 6))).min()
    assert found.cost < blind / 10
    assert found.position == pytest.approx(np.full(6, -3), abs=0.6)


@given(
    st.sampled_from(list(OPTIMIZERS)),
    st.lists(st.tuples(st.floats(-50, 50), st.floats(0, 20)), min_size=1, max_size=4),
    st.integers(0, 99),
)
def test_a_search_is_bounded_seeded_and_never_loses_its_best(optimizer, ranges, seed):
    lower, widths = np.transpose(ranges)

    def objective(positions):
        assert ((lower <= positions) & (positions <= lower + widths)).all()
        return np.sin(positions).sum(axis=1) - 5

    options = {"optimizer": optimizer, "population": 4, "iterations": 6, "seed": seed}
    first, second = (minimize(objective, lower, lower + widths, **options) for _ in range(2))
    assert (first.position == second.position).all()
    assert len(first.history) == 6
    assert (np.diff(first.history) <= 0).all()
    assert first.cost == first.history[-1] == objective(first.position[None])[0]


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_an_undefined_cost_is_never_the_best(optimizer):
    found = minimize(lambda x: np.where(x[:, 0] < 0, np.nan, x[:, 0]), -1, 1, optimizer=optimizer)
    assert 0 <= found.cost < 0.1


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_test_functions_are_zero_at_their_optimum(name):
    optimum = np.full((1, 7), 420.968746 if name == "schwefel" else 0.0)
    assert FUNCTIONS[name][0](optimum)[0] == pytest.approx(0, abs=1e-6)


def test_a_search_can_be_cancelled():
    task = Task(lambda *_: task.cancelled.set())
    with pytest.raises(Cancelled):
        minimize(sphere, -1, 1, optimizer="pso", task=task)


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize("seed", range(4))
def test_mvo_finds_the_thresholds_of_an_exhaustive_search(count, seed):
    rng = np.random.default_rng(seed)
    values = rng.normal(rng.choice([60, 110, 190], 9000, p=[0.3, 0.6, 0.1]), 14)
    counts = np.bincount(values.clip(0, 255).astype(int), minlength=256)
    entropy = kapur_entropy(counts)
    best = entropy(np.array(list(combinations(range(1, 256), count)))).max()
    assert entropy(entropy_thresholds(counts, count, seed)[None])[0] == pytest.approx(
        best, rel=1e-3
    )


def test_kapurs_entropy_of_two_flat_classes():
    assert kapur_entropy(np.ones(12))(np.array([[4]]))[0] == pytest.approx(np.log(4) + np.log(8))
