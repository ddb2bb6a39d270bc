import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import BernoulliNB
from sklearn.svm import SVC

from core.classification import estimators
from core.classification.answer import Classification
from core.classification.descriptors import FEATURE_NAMES
from core.classification.pipelines import RECIPES
from core.classification.selection import RankSelector, WrapperSelector
from core.classification.stored import load_classifier, shipped_file
from core.errors import InputError
from core.evaluation.dataset import Dataset
from core.evaluation.validation import accuracy, cross_validate, fit_classifier
from core.io.labeled import LabeledCase
from core.segmentation.methods import PAPERS


def blobs(classes, features=4, informative=2, count=90):
    y = np.arange(count) % classes
    x = np.random.default_rng(0).normal(size=(count, features))
    x[:, :informative] += 4 * y[:, None]
    return estimators.QuantileScaler().fit_transform(x), y


def dataset(paper, x, y, groups):
    cases = [LabeledCase("", f"class {label}", "", ()) for label in y]
    return Dataset(paper, cases, x, np.arange(len(y)), groups, ["flair"], ["axial"], [])


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (estimators.RandomForest(trees=8), RandomForestClassifier(8, random_state=0)),
        (estimators.Logistic(), LogisticRegression(C=10)),
        (estimators.NaiveBayes(), BernoulliNB()),
    ],
)
def test_plain_arrays_give_scikit_learns_probabilities(ours, theirs, classes):
    x, y = blobs(classes)
    new = np.random.default_rng(1).random((50, 4))
    cut = np.median(x, axis=0) if isinstance(theirs, BernoulliNB) else 0
    expected = theirs.fit(x - cut, y).predict_proba(new - cut)
    assert ours.fit(x, y).predict_proba(new) == pytest.approx(expected)


def test_the_support_vectors_decide_as_scikit_learns():
    (x, y), new = blobs(2), np.random.default_rng(1).random((200, 4))
    assert (
        estimators.SupportVectors().fit(x, y).predict(new) == SVC().fit(x, y).predict(new)
    ).all()


@pytest.mark.parametrize(
    "model",
    [
        estimators.SupportVectors(),
        estimators.ExtremeLearningMachine(iterations=10),
        estimators.MapClassifier(),
    ],
)
def test_three_named_classes_are_learned_under_cross_validation(model):
    x, y = blobs(3)
    assert cross_val_score(model, x, np.array(["a", "b", "c"])[y], cv=3).mean() > 0.85


def test_the_size_rule_cuts_between_the_classes():
    rule = estimators.SizeRule().fit(np.c_[[0, 0, 0.1, 0.5, 0.7, 0.9]], [0, 0, 0, 1, 1, 1])
    assert rule.predict(np.c_[[0.29, 0.31]]).tolist() == [0, 1]


@pytest.mark.parametrize("optimizer", ["mhs-sca", "pso", "sca", "mhs"])
def test_tuning_teaches_a_small_elm_what_random_weights_miss(optimizer):
    x = np.random.default_rng(0).random((200, 8))
    y = x[:, 0] > x[:, 1]
    plain = estimators.ExtremeLearningMachine(None, neurons=2, iterations=40)
    tuned = clone(plain).set_params(optimizer=optimizer)
    assert tuned.fit(x, y).score(x, y) > 0.9 > 0.8 > plain.fit(x, y).score(x, y)


@pytest.mark.parametrize(
    "selector",
    [*(WrapperSelector(name, iterations=3) for name in ("mvo", "pso", "bat")), RankSelector(15)],
)
def test_selectors_keep_the_one_feature_that_matters(selector):
    x, y = blobs(2, features=7, informative=1)
    assert selector.fit(x, y).get_support()[0]
    assert selector.transform(x).shape[1] < 7


def test_copies_flatter_a_random_split_and_not_a_grouped_one():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(24), 5)
    data = dataset("amsom-fkm", rng.random((24, 23))[groups], groups % 2, groups)
    random, apart = (
        accuracy(
            sum(r.confusion for r in cross_validate(data, RECIPES[data.paper]["amsom"], grouped=g))
        )
        for g in (False, True)
    )
    assert random > 0.8 > 0.65 > apart


@pytest.mark.parametrize(
    ("paper", "variant"), [("amsom-fkm", "size"), ("iff-flicm", "plain"), ("symmetry", "svm")]
)
def test_a_saved_classifier_still_knows_its_classes(tmp_path, paper, variant):
    x, y = blobs(2, len(FEATURE_NAMES[paper]), informative=4, count=40)
    x = 100 * x[:, ::-1]
    fitted = fit_classifier(dataset(paper, x, y, np.arange(40)), RECIPES[paper][variant])
    (tmp_path / "c.npz").write_bytes(fitted.encode())
    loaded = load_classifier(tmp_path / "c.npz")
    assert loaded.card == fitted.card
    assert (loaded.probabilities(x).argmax(axis=1) == y).mean() > 0.9


@pytest.mark.parametrize("paper", PAPERS)
def test_each_paper_ships_a_small_classifier_with_a_card(paper):
    file = shipped_file(paper)
    card = load_classifier(file).card
    assert (card.paper, card.classes, card.sequences) == (paper, ["abnormal", "none"], ["flair"])
    assert file.stat().st_size < 500_000
    assert "non-commercial" in file.with_suffix(".md").read_text("utf-8")


def test_a_pickle_or_a_cut_file_is_refused(tmp_path):
    np.savez(tmp_path / "objects.npz", card=np.array([{}], object))
    contents = (pickle.dumps({}), shipped_file("mvo").read_bytes()[:900], b"")
    for content in (*contents, (tmp_path / "objects.npz").read_bytes()):
        (tmp_path / "bad.npz").write_bytes(content)
        with pytest.raises(InputError, match=r"bad\.npz.*falx train classifier"):
            load_classifier(tmp_path / "bad.npz")


def test_only_classes_with_one_for_no_finding_give_an_abnormal_probability():
    types = Classification("mvo", "own.npz", {"No_Tumor": 0.25, "glioma": 0.5, "other": 0.25})
    assert (types.label, types.abnormal_probability) == ("glioma", 0.75)
    assert (
        Classification("mvo", "own.npz", {"benign": 1, "malignant": 0}).abnormal_probability is None
    )
