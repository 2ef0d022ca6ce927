"""Turns a batch into the message for a pool, and the pool's reports into the batch's results."""

import json

from qlab.analysis.jobs import Batch
from qlab.wire.messages import Jobs, Report
from qlab.wire.results import read_result


def jobs_of(batch: Batch, number: int = 0) -> Jobs:
    return Jobs(
        batch=number,
        groups=[*map(json.dumps, batch.groups)],
        jobs=batch.jobs,
        is_built_in=batch.is_built_in,
        is_isolated=batch.is_isolated,
    )


def fill_in(batch: Batch, report: Report) -> None:
    for number, text in report["results"].items():
        batch.results[int(number)] = read_result(text, batch.is_isolated)
    batch.results |= {int(number): result for number, result in report["lost"].items()}
    batch.finished = report["finished"]
