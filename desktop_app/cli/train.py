"""``falx train``."""

from argparse import Namespace

from core.errors import InputError
from core.io.catalog import scan
from core.io.writing import write_files
from desktop_app.cli.terminal import progress, warn


def run(arguments: Namespace) -> None:
    if arguments.steps < 1 or (arguments.threads is not None and arguments.threads < 1):
        raise InputError("--steps, --threads", "they must be at least 1")
    try:
        from core.training.examples import example_of
        from core.training.export import to_onnx
        from core.training.fit import fit
    except ImportError as error:
        remedy = 'Run pip install ".[training]" in the Falx checkout.'
        raise InputError("falx train", f"{error.name} is not installed", remedy) from None
    write_files(arguments.out, [])  # An unwritable folder should fail now, not after hours.
    examples = []
    with progress() as task:
        catalog = scan(arguments.paths)
        warn(catalog.unreadable)
        for index, study in enumerate(catalog.require_studies()):
            task.report(index / len(catalog.studies), f"Preparing {study.name}")
            examples.append(example_of(study))
    print(f"Training on {len(examples)} cases")
    checkpoint = arguments.out / "checkpoint.pt"
    network = fit(examples, checkpoint, steps=arguments.steps, threads=arguments.threads, log=print)
    print(*write_files(arguments.out, [("glioma.onnx", to_onnx(network))]))
