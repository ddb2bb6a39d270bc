"""``falx reproduce``."""

from argparse import Namespace

from core.evaluation.experiments.lab import run_experiment
from core.io.writing import write_files
from core.segmentation.methods import PAPERS
from desktop_app.cli.terminal import print_table, printable, progress, warn


def run(arguments: Namespace) -> None:
    write_files(arguments.out, [])  # An unwritable folder should fail now, not after minutes.
    for paper in PAPERS if arguments.paper == "all" else [arguments.paper]:
        folder = arguments.out / paper if arguments.paper == "all" else arguments.out
        with progress() as task:
            report = run_experiment(
                paper,
                arguments.path,
                repeats=arguments.repeats,
                label_column=arguments.label_column,
                task=task,
            )
        write_files(folder, report.files(), sources=[str(arguments.path)])
        warn(report.warnings)
        print_table(report.tables["summary"].text())
        counts = f"{len(report.tables)} tables and {len(report.figures)} figures"
        print(printable(f"{paper}: {counts} written to {folder}"))
