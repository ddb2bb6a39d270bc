"""``falx evaluate``."""

import json
from argparse import Namespace
from dataclasses import asdict, astuple

from core.evaluation.metrics import mean_scores
from core.evaluation.pairing import evaluate
from core.io.writing import write_files
from desktop_app.cli.terminal import print_table, progress, warn

_COLUMNS = {"Dice": ".3f", "HD95 mm": ".1f", "Sensitivity": ".3f", "Volume error mL": "+.2f"}


def run(arguments: Namespace) -> None:
    with progress() as task:
        evaluation = evaluate(arguments.predictions, arguments.references, task)
    warn(
        f"{case} is in only one of the two folders, and is not scored"
        for case in evaluation.unpaired
    )
    mean = mean_scores(evaluation.cases.values())
    scored = list(evaluation.cases.items())
    if len(scored) > 1:
        scored.append((f"mean of {len(scored)}", mean))
    rows = [["Case", "Region", *_COLUMNS]]
    for case, scores in scored:
        for region, score in scores.items():
            values = zip(astuple(score), _COLUMNS.values(), strict=True)
            rows.append([case, region, *("-" if v is None else format(v, f) for v, f in values)])
    print_table(rows)
    if arguments.out:
        report = {"cases": evaluation.cases, "mean": mean, "unpaired": evaluation.unpaired}
        content = json.dumps(report, indent=2, default=asdict).encode()
        write_files(arguments.out, [("evaluation.json", content)])
