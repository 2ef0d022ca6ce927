"""The engine and the lab's worker, while jobs are out."""

import json

import pytest

from page.parts import Disk, Tab
from qlab.wire.messages import Report, Request, ToWorker
from qlab.wire.results import UNUSABLE


@pytest.fixture
def tab():
    tab = Tab(Disk())
    tab.batches = []
    tab.engine.pool.run = tab.batches.append
    return tab


def start_check(tab):
    count = len(tab.batches)
    tab.engine.submit(Request(text="/check"))
    while len(tab.batches) == count:
        tab.lines[-1].turn()
    return tab.batches[-1]["batch"]


def report(tab, batch, text):
    tab.engine.send(
        ToWorker(report=Report(batch=batch, results={"0": text}, lost={}, finished=True))
    )


def test_a_result_that_is_not_json_fails_its_job_and_not_the_lab(tab):
    report(tab, start_check(tab), "{")
    assert tab.wait().answers[-1].endswith(UNUSABLE)


def test_stop_sets_no_deadline_and_a_late_result_does_not_reach_the_next_batch(tab):
    stopped = start_check(tab)
    tab.engine.submit(Request(text="/stop"))
    assert not any(alarm.is_set for alarm in tab.alarms)
    assert tab.wait().answers[0] == "The check was stopped."
    latest = start_check(tab)
    report(tab, stopped, json.dumps({"value": []}))
    tab.lines[-1].turn()
    report(tab, latest, json.dumps({"value": ["A finding."]}))
    assert (tab.wait().answers[-1].endswith("A finding."), len(tab.lines)) == (True, 1)
