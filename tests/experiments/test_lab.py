import csv
import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from core.classification import pipelines, selection
from core.errors import Cancelled
from core.evaluation import validation
from core.evaluation.dataset import load_dataset
from core.evaluation.experiments import clustering, functions, rankings
from core.evaluation.experiments.lab import run_experiment
from core.task import Task
from tests.methods.heads import picture, save

COUNT = 6


@pytest.fixture(scope="module")
def labeled(tmp_path_factory):
    root = tmp_path_factory.mktemp("labeled")
    lines = ["file,mask,label,group"]
    for label in ("tumor", "none"):
        for number in range(COUNT):
            image, mask = picture(tumor=label == "tumor", offset=4 * number - 10, seed=number)
            save(image, root / label / f"{number}.png")
            save(mask * np.uint8(255), root / label / f"{number}_mask.png")
            lines.append(f"{label}/{number}.png,{label}/{number}_mask.png,{label},{label}{number}")
    (root / "table.csv").write_text("\n".join(lines))
    return root


@pytest.fixture(autouse=True)
def shorter(monkeypatch):
    monkeypatch.setattr(validation, "FOLDS", 2)
    monkeypatch.setattr(clustering, "_MOST_SLICES", 1)
    monkeypatch.setattr(functions, "_ITERATIONS", 10)
    monkeypatch.setattr(rankings, "_PERCENTILES", np.array([20, 100]))
    monkeypatch.setattr(rankings, "_DISTRIBUTIONS", {})
    few = ["logistic", "bayes"]
    for module in (selection, rankings):
        monkeypatch.setattr(
            module, "FOUR_CLASSIFIERS", {n: pipelines.FOUR_CLASSIFIERS[n] for n in few}
        )
    monkeypatch.setattr(
        pipelines, "WrapperSelector", lambda name, seed: selection.WrapperSelector(name, 2, 3, seed)
    )


@pytest.mark.parametrize(
    ("paper", "figures"),
    [
        ("mvo", {"convergence", "selection", "segmentation"}),
        ("amsom-fkm", {"segmentation"}),
        ("iff-flicm", {"convergence", "functions", "segmentation"}),
        ("symmetry", {"rankings", "averages", "correlations", "percentiles"}),
    ],
)
def test_reproduce_writes_a_papers_tables_and_figures(falx, labeled, tmp_path, paper, figures):
    assert falx("reproduce", paper, labeled / "table.csv", "--out", tmp_path).status == 0

    def table(name):
        return list(csv.DictReader((tmp_path / name).read_text("utf-8-sig").splitlines()))

    assert max(float(row["groups apart"]) for row in table("summary.csv")) > 0.8
    assert {file.stem for file in tmp_path.glob("*.png")} == {"confusion", *figures}
    assert all(np.asarray(Image.open(file)).std() > 5 for file in tmp_path.glob("*.png"))
    if "segmentation" in figures:
        assert all(float(row["Dice"]) > 0.7 for row in table("segmentation.csv"))
    again = load_dataset(tmp_path / "features.csv", paper)
    assert again.labels.tolist() == ["tumor"] * COUNT + ["none"] * COUNT


def test_an_experiment_reports_progress_from_a_thread_and_can_be_cancelled(labeled):
    fractions = []

    def watch(fraction, _):
        fractions.append(fraction)
        if fraction > 0.6:
            task.cancelled.set()

    task = Task(watch)
    with ThreadPoolExecutor(1) as worker, pytest.raises(Cancelled):
        worker.submit(run_experiment, "amsom-fkm", labeled / "table.csv", task=task).result()
    assert fractions == sorted(fractions)


def test_a_trained_classifier_answers_in_analyze(falx, labeled, tmp_path):
    table = labeled / "graded.csv"
    text = (labeled / "table.csv").read_text()
    table.write_text(text.replace(",tumor,", ",malignant,").replace(",none,", ",benign,"))
    outcome = falx("train", "classifier", table, "--method", "iff-flicm", "--out", tmp_path)
    assert "Cross-validated accuracy" in outcome.out
    new = save(picture(degrees=5, seed=99)[0], tmp_path / "new.png")
    model = tmp_path / "classifier.npz"
    outcome = falx("analyze", new, "--method", "enfcm", "--classifier", model, "--out", tmp_path)
    answer = json.loads((tmp_path / "result.json").read_text())["classification"]
    assert (answer["label"], answer["abnormal_probability"]) == ("malignant", None)
    assert "malignant" in outcome.out


def test_class_folders_keep_copies_together_and_skip_damaged_files(tmp_path):
    for label, offsets in (("yes", (-14, -4, 6, 16)), ("no", (-45, -30, -15, 25))):
        for offset in offsets:
            save(
                picture(tumor=label == "yes", offset=offset)[0], tmp_path / label / f"{offset}.png"
            )
    Image.open(tmp_path / "yes" / "6.png").resize((180, 180)).save(tmp_path / "yes" / "copy.jpg")
    (tmp_path / "no" / "damaged.png").write_bytes(b"not a picture")
    data = load_dataset(tmp_path, "symmetry")
    groups = {case.name: group for case, group in zip(data.cases, data.groups, strict=True)}
    assert groups["yes/copy"] == groups["yes/6"]
    assert len(set(groups.values())) == 8
    assert "damaged.png" in data.warnings[0]


def test_one_class_is_not_enough(falx, labeled, tmp_path):
    table = labeled / "one.csv"
    table.write_text((labeled / "table.csv").read_text().replace(",none,", ",tumor,"))
    outcome = falx("train", "classifier", table, "--out", tmp_path)
    assert outcome.status == 2
    assert "at least two classes" in outcome.err
