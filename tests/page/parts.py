"""The engine and autosave, joined to a real worker in this process and to storage in memory."""

import json
import sys
from collections import deque

from qlab.lab.grammar import SPELLINGS
from qlab.page.storage.autosave import Autosave, StorageError
from qlab.page.workers.engine import Engine
from qlab.wire.messages import Request
from qlab.wire.pulse import pulse
from qlab.worker.lab import Worker


class Disk:
    """What all the tabs of one browser share."""

    def __init__(self, stored=None):
        self.slots, self.pieces, self.is_full = {}, {}, False
        if stored:
            self.slots = dict(stored["labs"])
            for (slot, key), text in stored["pieces"]:
                self.pieces.setdefault(slot, {})[key] = text

    def remove(self, slot):
        del self.slots[slot], self.pieces[slot]


class TabStorage:
    def __init__(self, disk, remembered, was_reloaded, link):
        self.disk, self.remembered, self.was_reloaded = disk, remembered, was_reloaded
        self.was_asked_to_keep, self.link, self.is_demo = False, link, bool(link)

    async def slots(self):
        if self.disk is None:
            raise StorageError
        return list(self.disk.slots.values())

    async def pieces(self, slot):
        return dict(self.disk.pieces[slot])

    def save(self, slot, text, put, drop, done):
        if self.disk is None or self.disk.is_full:
            return done(None)
        pieces = self.disk.pieces.get(slot, {}) | put
        self.disk.slots[slot] = text
        self.disk.pieces[slot] = {key: piece for key, piece in pieces.items() if key not in drop}
        return done(len(self.disk.pieces[slot]))

    def ask_to_keep(self):
        self.was_asked_to_keep = True

    def leave_demo(self):
        self.link = ""


class Line:
    """A worker that works only when it is told to, so that a test decides what happens when."""

    def __init__(self, hear, lose):
        self.hear, self.lose, self.outbox = hear, lose, deque()
        self.is_up, self.is_waiting, self.is_alive, self.is_stuck = True, False, True, False
        hooks, listener = list(sys.meta_path), pulse.listener
        self.worker = Worker(self.outbox.append)
        sys.meta_path[:], pulse.listener = hooks, listener

    def send(self, message):
        if not self.is_stuck:
            self.worker.receive(json.dumps(message))

    def expect(self, work):
        pass

    def kill(self):
        self.is_alive = False

    def turn(self):
        if not self.is_stuck:
            self.worker.work()
        while self.outbox and self.is_alive:
            self.hear(json.loads(self.outbox.popleft()))


class Alarm:
    def __init__(self, action):
        self.action, self.is_set = action, False

    def set(self, seconds):
        self.is_set = True

    def cancel(self):
        self.is_set = False


class Tab:
    """The engine's listener and platform, wired to autosave as the page wires them."""

    address, spellings = "https://example.org/", SPELLINGS

    def __init__(self, disk, remembered="", was_reloaded=False, demo=""):
        self.disk, self.storage = disk, TabStorage(disk, remembered, was_reloaded, demo)
        self.frame, self.answers, self.notices, self.reports, self.lines = {}, [], [], [], []
        self.alarms, self.has_spare = [], False
        self.autosave = Autosave(self.storage, self.reports.append)
        checkpoint = finished(self.autosave.load())
        self.engine = Engine(self, self, self.autosave.slot["drafts"])
        self.engine.start(checkpoint, self.autosave.shelves)
        if demo and not checkpoint:
            self.engine.submit(Request(text=f"/open {demo}"))
        self.wait()

    def __call__(self, *texts, **request):
        for text in texts:
            self.engine.submit(Request(text=text, **request))
        return self.wait()

    def wait(self):
        while self.engine.is_busy:
            self.lines[-1].turn()
        return self

    def type(self, text):
        self.engine.drafts[self.frame["code"]["key"]] = text
        self.autosave.drafted()

    def reloaded(self):
        return Tab(self.disk, self.storage.remembered, was_reloaded=True, demo=self.storage.link)

    @property
    def editor(self):
        return self.engine.drafts.get(self.frame["code"]["key"], self.frame["code"]["text"])

    @property
    def steps(self):
        return self.frame["walker"]["steps"]

    def connect(self, hear, lose):
        self.lines.append(Line(hear, lose))
        return self.lines[-1]

    def start_spare(self):
        self.has_spare = True

    def drop_spare(self):
        self.has_spare = False

    def delay(self, action):
        self.alarms.append(Alarm(action))
        return self.alarms[-1]

    def pool(self, report):
        return Alarm(None)  # no test here has jobs, so the engine only ever cancels it

    def began(self, request):
        self.autosave.began(request)

    def heard(self, message):
        self.frame |= message.get("frame", {})
        if "notice" in message:
            self.notices.append(message["notice"]["text"])

    def answered(self, request, answer):
        self.answers.append(answer["text"])

    def checkpointed(self, checkpoint):
        self.autosave.save(checkpoint, f"{self.steps} steps")

    def noticed(self, text, ok):
        self.notices.append(text)

    def settled(self):
        pass

    def started_over(self):
        self.autosave.set_aside()


def finished(coroutine):
    """Nothing here really waits, so no event loop is needed."""
    try:
        coroutine.send(None)
    except StopIteration as end:
        return end.value
    raise AssertionError("It waited.")
