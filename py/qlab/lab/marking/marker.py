"""Judges the answers that are due. Code runs only in the host's isolated workers."""

from collections import deque
from collections.abc import Callable, Generator
from time import monotonic
from typing import Any, NamedTuple

from qlab.analysis.jobs import Batch
from qlab.course.cases.verdicts import Verdict, verdict
from qlab.lab.core import Lab
from qlab.lab.homework.judging import fresh_seed, judged
from qlab.lab.lessons.references import question_for
from qlab.lab.marking.gradebook import gradebook_of, store_of
from qlab.lab.marking.sheets import Cell, Sheet
from qlab.lab.marking.store import Result, parsed
from qlab.text.errors import LabError
from qlab.text.numbers import counted
from qlab.wire.messages import Job, JobResult, Progress

Steps = Generator[Progress | Batch, None, None]
TURN = 0.2  # seconds spent on typed answers before the workers are looked at again
# Each change to the shelf sends the page the whole table, so a large class has fewer of them.
SHEETS_A_SECOND = 60


class Task(NamedTuple):
    sheet: Sheet
    cell: Cell


class Marker:
    """Results go on the shelf as the run goes on, so an interrupted one keeps what it has done."""

    def __init__(self, lab: Lab, again: bool = False) -> None:
        self._lab, self._store, self._book = lab, store_of(lab.shelf), gradebook_of(lab.shelf)
        due = [
            Task(sheet, cell)
            for sheet in self._book.sheets
            for cell in sheet.cells
            if cell.is_due or (again and cell.basis)
        ]
        self._typed = deque(task for task in due if task.cell.kind != "code")
        self._code = [task for task in due if task.cell.kind == "code" and lab.host.trusts_code]
        self._done, self._total = 0, len(self._typed) + len(self._code)
        self._unshelved: list[tuple[Task, Result]] = []
        self._shelved = monotonic()

    def run(self) -> Steps:
        if self._code:
            recorded = yield from self._record()
            yield from self._observe(recorded)
        while self._typed and not self._lab.stopping:
            yield from self._judge_typed()
        self._shelve()

    def _record(self) -> Generator[Progress | Batch, None, dict[int, Any]]:
        """The cases of each coding question that has answers to judge, by step."""
        numbers = sorted({task.cell.number for task in self._code})
        steps = [self._book.lesson["step"][number] for number in numbers]
        jobs = [
            Job(
                kind="record",
                group=group,
                seed=fresh_seed(str(step["solution"])),
                extra={"solution": step["solution"], "stub": step["stub"], "public": False},
            )
            for group, step in enumerate(steps)
        ]
        recorded: dict[int, Any] = {}

        def take(job: int, result: JobResult) -> None:
            if "value" in result:
                recorded[numbers[job]] = result["value"]
                return
            problem = f"The lab could not make cases from your solution. {result['error']}"
            for task in self._code:
                if task.cell.number == numbers[job]:
                    self._leave_open(task, problem)

        yield from self._wait_for(Batch([{} for _ in jobs], jobs, is_isolated=True), take)
        return recorded

    def _observe(self, recorded: dict[int, Any]) -> Steps:
        tasks = [task for task in self._code if task.cell.number in recorded]
        groups = {key: n for n, key in enumerate(dict.fromkeys(task.sheet.key for task in tasks))}
        jobs = [
            Job(
                kind="observe",
                group=groups[sheet.key],
                seed=0,
                extra={"source": cell.given["text"], "cases": recorded[cell.number]["cases"]},
            )
            for sheet, cell in tasks
        ]

        def take(job: int, result: JobResult) -> None:
            task = tasks[job]
            if result.get("not_run"):
                self._leave_open(task, f"The lab could not run this code. {result['error']}")
            else:
                self._keep_verdict(task, verdict(recorded[task.cell.number], result))

        if jobs:
            yield from self._wait_for(Batch([{} for _ in groups], jobs, is_isolated=True), take)

    def _wait_for(self, batch: Batch, take: Callable[[int, JobResult], None]) -> Steps:
        while not (batch.finished or self._lab.stopping):
            yield batch
            while batch.results:
                take(*batch.results.popitem())
                yield self._progress()
            yield from self._judge_typed()
        while batch.results:
            take(*batch.results.popitem())

    def _judge_typed(self) -> Steps:
        began = monotonic()
        while self._typed and not self._lab.stopping and monotonic() - began < TURN:
            sheet, cell = task = self._typed.popleft()
            try:
                question = question_for(sheet.own_id, self._book.teacher, cell.number)
                self._keep_verdict(task, judged(self._lab, question, cell.given))
            except LabError as error:
                self._leave_open(task, f"Your copy gives no answer for this student. {error}")
            yield self._progress()
        yield self._progress()

    def _keep_verdict(self, task: Task, found: Verdict) -> None:
        self._keep(task, Result(passed=found.passed, mistake=found.mistake, finding=found.finding))

    def _leave_open(self, task: Task, reason: str) -> None:
        self._keep(task, Result(passed=None, mistake="", finding=reason))

    def _keep(self, task: Task, result: Result) -> None:
        self._unshelved.append((task, result))
        self._done += 1

    def _shelve(self) -> None:
        """Results that came from an earlier version of the teacher's copy are dropped."""
        for (sheet, cell), result in self._unshelved:
            stored = parsed(self._store.get("results", sheet.key), dict[str, Result]) or {}
            current = {c.basis: stored[c.basis] for c in sheet.cells if c.basis in stored}
            self._store.put("results", sheet.key, current | {cell.basis: result})
        self._lab.commit_shelf()
        self._unshelved, self._shelved = [], monotonic()

    def _progress(self) -> Progress:
        if (
            self._unshelved
            and monotonic() - self._shelved > len(self._book.sheets) / SHEETS_A_SECOND
        ):
            self._shelve()
        text = f"Marked {self._done:,} of {counted(self._total, 'answer')}"
        return Progress(done=self._done / self._total, text=text)
