"""``falx train classifier``."""

from argparse import Namespace

from core.errors import InputError
from core.evaluation.training import train_classifier
from core.io.writing import write_files
from desktop_app.cli.terminal import printable, progress, warn


def run(arguments: Namespace) -> None:
    if len(arguments.paths) > 1:
        remedy = "Name the folder that holds the classes' folders, or a table."
        raise InputError("falx train classifier", "it takes one PATH", remedy)
    write_files(arguments.out, [])  # An unwritable folder should fail now, not after minutes.
    with progress() as task:
        trained = train_classifier(
            arguments.paths[0],
            arguments.method,
            variant=arguments.variant,
            label_column=arguments.label_column,
            task=task,
        )
    warn(trained.data.warnings)
    model, _ = write_files(arguments.out, trained.files())
    print(printable(f"Classes: {', '.join(trained.classifier.card.classes)}. {trained.summary}"))
    print(printable(f"Use it with: falx analyze PATH --classifier {model}"))
