"""``falx train``."""

from argparse import Namespace

from core.errors import InputError
from core.io.catalog import scan
from desktop_app.cli.terminal import printable, progress, warn

_NETWORKS = {"segmentation": ("glioma", 7500), "clicks": ("clicks", 4000)}
"""The file's name, and the usual number of steps."""


def run(arguments: Namespace) -> None:
    name, usual_steps = _NETWORKS[arguments.model]
    if any(count is not None and count < 1 for count in (arguments.steps, arguments.threads)):
        raise InputError("--steps, --threads", "they must be at least 1")
    try:
        from core.training.recipes import train_network
    except ImportError as error:
        remedy = 'Run pip install ".[training]" in the Falx checkout.'
        raise InputError("falx train", f"{error.name} is not installed", remedy) from None
    with progress() as task:
        catalog = scan(arguments.paths, task=task)
        warn(catalog.unreadable)
        model = train_network(
            name,
            catalog.require_studies(),
            arguments.out,
            steps=arguments.steps or usual_steps,
            threads=arguments.threads,
            log=print,
            task=task,
        )
    print(printable(model))
