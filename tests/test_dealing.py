"""The dealer, with workers whose every message a test writes."""

import json
from functools import partial

import pytest

from qlab.analysis.jobs import Batch
from qlab.wire.connection import (
    FLOODED,
    JOB_MESSAGES,
    JOB_SECONDS,
    LOADING,
    NO_START,
    START_UP,
    TOO_SLOW,
    Connection,
)
from qlab.wire.dealing import Dealer
from qlab.wire.messages import Job
from qlab.wire.pulse import STUCK
from qlab.wire.results import MAX_RESULT, TOO_LARGE, UNUSABLE, read_result
from qlab.worker.batches import fill_in, jobs_of

DONE = {"value": 1}


class Scripted(Connection):
    def __init__(self, hear, lose):
        super().__init__(hear, lose)
        self.jobs, self.groups = [], []

    def say(self, **message):
        self.receive(json.dumps(message))
        return self

    def begin(self):
        return self.say().say(began=True)

    def finish(self, result=DONE):
        failure = "error" if "error" in result else ""
        return self.say(results={self.jobs[-1]: json.dumps(result)}, failure=failure)

    def spend(self, seconds, **message):
        """Says that once a second."""
        for _ in range(int(seconds)):
            self.say(**message).pass_time(1)
        return self

    def _post(self, data):
        bundle = json.loads(data)
        self.jobs += bundle["jobs"]
        self.groups += bundle["groups"]

    def _close(self):
        pass

    def _provide(self, library):
        pass


class Host:
    def __init__(self):
        self.workers = []
        self.dealer = Dealer(self.connect, lambda report: fill_in(self.batch, report))

    def connect(self, hear, lose):
        self.workers.append(Scripted(hear, lose))
        return self.workers[-1]

    def run(self, groups, size=1, is_isolated=True):
        """`groups` has the group of each job. Returns the results, which fill in later."""
        jobs = [Job(kind="probe", group=group, seed=1) for group in groups]
        self.batch = Batch([{} for _ in set(groups)], jobs, is_isolated=is_isolated)
        self.dealer.run(jobs_of(self.batch), size)
        return self.batch.results

    @property
    def alive(self):
        return [worker for worker in self.workers if worker.is_alive]

    def finish(self):
        while not self.batch.finished:
            self.alive[0].begin().finish()


@pytest.fixture
def host():
    return Host()


def test_a_group_has_a_worker_that_runs_nothing_before_or_after(host):
    host.run([0], is_isolated=False)
    host.finish()
    results = host.run([0, 1, 2, 3] * 2, size=2)
    while not host.batch.finished:
        assert len(host.alive) <= 2
        host.alive[0].begin().finish()
    assert results == dict.fromkeys(range(8), DONE)
    given = [(worker.groups, worker.jobs) for worker in host.workers]
    assert given == [(["0"], ["0"]), *[([str(g)], [str(g), str(g + 4)]) for g in range(4)]]
    assert host.alive == []


@pytest.mark.parametrize(
    ("mischief", "error"),
    [
        (lambda w: w.finish({"error": "Oops."}), "Oops."),
        (lambda w: w.pass_time(6), STUCK),
        (lambda w: w.spend(JOB_SECONDS + 1), TOO_SLOW),
        (lambda w: w.spend(JOB_SECONDS + 1, began=True), TOO_SLOW),
        (lambda w: w.spend(JOB_SECONDS + LOADING + 1, waiting="numpy"), TOO_SLOW),
        (lambda w: [w.say() for _ in range(JOB_MESSAGES)], FLOODED),
        (lambda w: [w.receive("{}" + " " * MAX_RESULT) for _ in range(3)], TOO_LARGE),
        (lambda w: w.say(waiting="numpy").say(crashed="No connection."), "No connection."),
        (lambda w: w.say(results={"2": '{"value": 0}'}), UNUSABLE),
        (lambda w: w.say(results={"0": '{"value": 0}', "1": '{"value": 0}'}), UNUSABLE),
        (lambda w: w.finish({"error": "Leave my mark open.", "not_run": True}), UNUSABLE),
        (lambda w: w.receive("[" * 100_000), UNUSABLE),
    ],
)
def test_a_fault_costs_only_its_own_job(host, mischief, error):
    results = host.run([0, 0, 1], size=2)
    mischief(host.workers[0].begin())
    host.finish()
    assert results == {0: {"error": error}, 1: DONE, 2: DONE}


@pytest.mark.parametrize(
    "mischief", [lambda w: w.pass_time(6), lambda w: w.say(results={"0": '{"value": 2}'})]
)
def test_code_that_goes_on_after_its_result_does_not_cost_the_next_job(host, mischief):
    results = host.run([0, 0])
    mischief(host.workers[0].begin().finish())
    host.finish()
    assert (results, len(host.workers)) == ({0: DONE, 1: DONE}, 2)


def test_starting_and_loading_libraries_are_not_a_jobs_time(host):
    results = host.run([0, 0])
    [worker] = host.workers
    worker.pass_time(START_UP - 1)
    worker.spend(JOB_SECONDS - 1).begin().say(waiting="numpy").pass_time(LOADING - 1)
    worker.spend(JOB_SECONDS - 1, waiting="").finish().begin().spend(JOB_SECONDS - 1).finish()
    assert results == {0: DONE, 1: DONE}


def test_a_worker_that_does_not_start_costs_nothing_if_another_does(host):
    results = host.run([0, 1, 2], size=2)
    host.workers[0].pass_time(START_UP + 1)
    host.finish()
    assert results == dict.fromkeys(range(3), DONE)


def test_jobs_are_not_run_if_no_worker_starts(host):
    results = host.run(range(120), size=3)
    while host.alive:
        host.alive[0].pass_time(START_UP + 1)
    assert results == {number: {"error": NO_START, "not_run": True} for number in range(120)}
    assert (host.batch.finished, len(host.workers)) == (True, 3)


def test_a_job_is_not_run_if_its_worker_fails_first_or_its_library_does_not_come(host):
    results = host.run([0, 1, 2])
    host.alive[0].say().say(fault="Ours.")
    host.alive[0].begin().lacks_library = True
    host.alive[0].lose("Offline.")
    host.finish()
    not_run = partial(dict, not_run=True)
    assert results == {0: not_run(error="Ours."), 1: not_run(error="Offline."), 2: DONE}


def test_cancelling_keeps_the_results_and_leaves_no_used_worker(host):
    results = host.run([0, 0, 1, 2], size=2)
    host.workers[0].begin().finish()
    host.dealer.cancel()
    host.workers[1].say()
    assert (results, [worker.jobs for worker in host.alive]) == ({0: DONE}, [[]])


def test_a_batch_with_no_jobs_is_finished_at_once(host):
    host.run([])
    assert (host.batch.finished, host.workers) == (True, [])


def test_a_shared_batch_skips_the_rest_of_a_failed_group(host):
    results = host.run([0, 0, 1], is_isolated=False)
    host.workers[0].say().finish({"error": "Oops."}).finish()
    assert (results, host.batch.finished) == ({0: {"error": "Oops."}, 2: DONE}, True)


@pytest.mark.parametrize("is_isolated", [False, True])
@pytest.mark.parametrize(
    "text", ["", "{", "[]", "{}", '{"error": 1}', '{"value": 1, "error": ""}', "9" * 5000]
)
def test_what_is_not_a_result_is_an_error(text, is_isolated):
    assert read_result(text, is_isolated) == {"error": UNUSABLE}


def test_depth_counts_no_bracket_in_a_text_and_an_error_can_be_printed():
    result = {"value": ['\\"[' * 99]}
    assert read_result(json.dumps(result), True) == result
    assert read_result('{"value": ' + "[" * 60 + "]" * 60 + "}", True) == {"error": UNUSABLE}
    assert read_result('{"error": "a\\ud800"}', True) == {"error": "a?"}
