"""The ELM paper's race of optimizers on five test functions."""

from functools import partial
from itertools import product

import numpy as np

from core.evaluation.experiments import plots
from core.evaluation.experiments.report import Report, Table
from core.imaging.geometry import Array
from core.optimizers.algorithms import minimize
from core.optimizers.functions import FUNCTIONS, shifted
from core.task import Task

_OPTIMIZERS = ("mhs-sca", "pso", "sca", "mhs")
_DIMENSIONS, _AGENTS, _ITERATIONS = 30, 30, 1000


def race(repeats: int, report: Report, task: Task) -> None:
    """Add the median course of each optimizer, with the optimum as published and moved."""
    courses: dict[str, dict[str, Array]] = {}
    trials = list(product((False, True), FUNCTIONS, _OPTIMIZERS))
    for index, (moved, name, optimizer) in enumerate(trials):
        function, reach = FUNCTIONS[name]
        search = partial(
            minimize,
            shifted(function, reach) if moved else function,
            np.full(_DIMENSIONS, -reach),
            reach,
            optimizer=optimizer,
            population=_AGENTS,
            iterations=_ITERATIONS,
        )
        task.report(index / len(trials), f"Optimizing {name}")
        course = np.median([search(seed=seed).history for seed in range(repeats)], axis=0)
        courses.setdefault(f"{name}, shifted" if moved else name, {})[optimizer] = course
    report.tables["functions"] = Table(
        ("function", *_OPTIMIZERS),
        [(name, *(course[-1] for course in own.values())) for name, own in courses.items()],
    )
    report.figures["functions"] = plots.panels(
        f"Test functions in {_DIMENSIONS} dimensions",
        courses,
        partial(plots.curves, log=True),
        columns=len(FUNCTIONS),
        inches=(2.8, 2.5),
        axes=("Iteration", "Least value"),
    )
