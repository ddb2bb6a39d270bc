"""Clustering, optimizers and GLCM beside their peers, in processor time, with their quality.

Takes the Python of an environment with mealpy and scikit-fuzzy, which need an older NumPy.
mahotas must be in this one.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from skimage.feature import graycomatrix, graycoprops

import falx
from benchmarks.data import root
from core.features.glcm import NAMES, glcm_features
from core.imaging.geometry import Array
from core.imaging.study import SequenceKind
from core.optimizers.algorithms import minimize
from core.optimizers.functions import FUNCTIONS, shifted
from core.segmentation.fuzzy import memberships
from core.segmentation.local import fcm

_Result = TypeVar("_Result")

_FUZZY_PEER = """
import json, sys, time, numpy as np, skfuzzy
values = np.load(sys.argv[1])[None].astype(float)
start = time.process_time()
centers = skfuzzy.cmeans(values, 5, 2, error=0.001 * values.size**0.5, maxiter=100, seed=0)[0]
print(json.dumps([time.process_time() - start, centers.ravel().tolist()]))
"""
_OPTIMIZER_PEER = """
import json, sys, time, mealpy
sys.path.append(sys.argv[1])
from core.optimizers.functions import FUNCTIONS, shifted
function, reach = FUNCTIONS[sys.argv[3]]
bounds = mealpy.FloatVar([-reach] * 30, [reach] * 30)
problem = dict(obj_func=shifted(function, reach), bounds=bounds, minmax="min", log_to=None)
peer = dict(mvo=mealpy.MVO.OriginalMVO, sca=mealpy.SCA.OriginalSCA, hs=mealpy.HS.OriginalHS)
start = time.process_time()
best = peer[sys.argv[2]](epoch=1000, pop_size=30).solve(problem, seed=0)
print(json.dumps([time.process_time() - start, best.target.fitness]))
"""


def _timed(work: Callable[[], _Result], repeats: int = 1) -> tuple[float, _Result]:
    result, start = work(), time.process_time()
    for _ in range(repeats):
        work()
    return (time.process_time() - start) / repeats, result


def _peer(python: str, program: str, *arguments: object) -> Any:
    return json.loads(subprocess.check_output([python, "-I", "-c", program, *map(str, arguments)]))


def _report(job: str, ours: float, theirs: float, quality: str) -> None:
    print(
        f"{job}: {ours:.4f} s against {theirs:.4f} s, {theirs / ours:.1f}x; {quality}", flush=True
    )


def clustering(python: str, volume: Array) -> None:
    values = volume[volume > 0].astype(np.float32)

    def objective(centers: Array) -> float:
        distances = (values - centers[:, None]) ** 2
        return float((memberships(distances, 2) ** 2 * distances).sum(axis=0).mean())

    with tempfile.TemporaryDirectory() as folder:
        np.save(file := Path(folder) / "values.npy", values)
        theirs, their_centers = _peer(python, _FUZZY_PEER, file)
    ours, (centers, _) = _timed(partial(fcm, values, 5), 3)
    quality = f"objective {objective(centers):.1f} against {objective(np.array(their_centers)):.1f}"
    _report(f"fuzzy c-means of {len(values)} voxels, scikit-fuzzy", ours, theirs, quality)


def optimizers(python: str) -> None:
    source = Path(__file__).parents[1]
    for optimizer in ("mvo", "sca", "hs"):
        for name in ("sphere", "rastrigin"):
            function, reach = FUNCTIONS[name]
            theirs, their_cost = _peer(python, _OPTIMIZER_PEER, source, optimizer, name)
            problem = shifted(function, reach), np.full(30, -reach), reach
            search = partial(
                minimize, *problem, optimizer=optimizer, population=30, iterations=1000
            )
            ours, found = _timed(search)
            quality = f"least value {found.cost:.3g} against {their_cost:.3g}"
            _report(f"{optimizer} on shifted {name}, mealpy", ours, theirs, quality)


def textures(volume: Array) -> None:
    haralick = import_module("mahotas.features").haralick
    plane = volume[:, :, volume.shape[2] // 2]
    image = np.ascontiguousarray(plane * (255 / plane.max()), np.uint8)
    ours, values = _timed(lambda: glcm_features(image, 256, names=NAMES[:-1]), 200)

    def by_scikit_image() -> dict[str, float]:
        matrices = graycomatrix(image, [1], np.arange(4) * np.pi / 4, 256, True, True)
        names = ("contrast", "dissimilarity", "homogeneity", "ASM", "correlation")
        return {name: graycoprops(matrices, name).mean() for name in names}

    theirs, means = _timed(lambda: haralick(image, return_mean=True), 200)
    contrast = f"contrast {values['contrast']:.6f} against"
    _report("GLCM, 21 statistics; mahotas, 13", ours, theirs, f"{contrast} {means[1]:.6f}")
    theirs, named = _timed(by_scikit_image, 30)
    _report("GLCM, 21; scikit-image, 5", ours, theirs, f"{contrast} {named['contrast']:.6f}")


def main(python: str) -> None:
    volume = falx.open_study(root() / "original").by_sequence[SequenceKind.FLAIR].load().data
    textures(volume)
    clustering(python, volume)
    optimizers(python)


if __name__ == "__main__":
    main(sys.argv[1])
