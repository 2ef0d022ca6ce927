import json

import pytest

from isolated import STUDENTS, assert_results, batch_of
from qlab.worker.batches import fill_in, jobs_of

RUN = """async (jobs) => {
  const python = await qlabGlue.loadPyodide(), reports = [];
  const run = python.runPython(`
import json
from qlab.page.workers.pool import Pool
lambda jobs, tell: Pool(lambda message: tell(json.dumps(message["report"]))).run(json.loads(jobs))
`, { globals: python.toPy({}) });
  await new Promise((done) => run(jobs, (text) => reports.push(JSON.parse(text)) && reports.at(-1).finished && done()));
  return reports;
}"""


@pytest.mark.shared
def test_an_isolated_batch_has_the_same_results_as_in_the_terminal(lab):
    batch = batch_of(STUDENTS)
    for report in lab.page.evaluate(RUN, json.dumps(jobs_of(batch))):
        fill_in(batch, report)
    assert_results(batch, STUDENTS)
