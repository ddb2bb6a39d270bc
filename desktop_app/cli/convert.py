"""``falx convert``."""

from argparse import Namespace

from core.reporting.conversion import convert
from desktop_app.cli.terminal import printable, progress, scan_inputs, warn


def run(arguments: Namespace) -> None:
    with progress() as task:
        catalog = scan_inputs(arguments, task.part(0, 0.3))
        studies = catalog.require_studies()
        written, problems = convert(studies, arguments.out, task.part(0.3, 1))
    skipped = map(str, (*catalog.unreadable, *catalog.ignored, *problems))
    warn(dict.fromkeys([*(warning for study in studies for warning in study.warnings), *skipped]))
    for path in written:
        print(printable(path))
