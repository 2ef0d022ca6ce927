"""The Lab: a bench and a shelf, with their checkpoints."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple

from qlab.lab.grammar import Reply, Slices, parse
from qlab.lab.pacing import Playback
from qlab.lab.saving import shelving, snapshot
from qlab.lab.saving.timeline import Entry, Timeline
from qlab.lab.shelf import File, Shelf
from qlab.lab.state import DEFAULT_GRID, State
from qlab.running.blueprints import WORLDS, MapWorld, builtin
from qlab.running.episode import Run
from qlab.running.mistakes import QTable, reporting_mistakes
from qlab.running.user_file import Role
from qlab.text.errors import CodeError, LabError, listed
from qlab.wire.figure import Figure
from qlab.wire.messages import Attachment, Downloads, OtherShelf
from qlab.wire.pulse import pulse

if TYPE_CHECKING:
    from qlab.analysis.compare.experiment import Experiment

CHECKPOINT_SECONDS = 1.0
UNTRUSTED = (
    "That contains Python code. The terminal has no sandbox, so the code could change your files. "
    "If you trust the code, run again with --trust-code."
)


@dataclass
class Host:
    """What differs between the page and the terminal."""

    address: str = ""  # where links point
    read: Callable[[str], bytes] | None = None  # files by name, where there is a file system
    # A folder's files, each with its name inside it, its size and its name for `read`. The name
    # of a folder in it ends with a slash. It gives None for anything but a folder.
    list_folder: Callable[[str], Iterator[tuple[str, int, str]] | None] | None = None
    trusts_code: bool = True  # to run what arrives in a saved lab, a link or a script
    draw: Callable[["Lab", str, str], bytes] | None = None  # a kind of picture, in a format
    own_agent: str = ""  # one that the user named on starting, which /reset and lessons keep
    downloads: Downloads = "allowed"
    reads_data: bool = True  # of a reply. The page has no use for it.


class Saved(NamedTuple):
    """The run of the latest checkpoint, as it was then."""

    run: Run
    steps: int
    table: QTable


class Lab:
    """A bench, which is `state`, and a shelf."""

    def __init__(
        self, host: Host | None = None, timeline: Timeline | None = None, with_code: bool = True
    ) -> None:
        self.host = host or Host()
        self.shelf = shelving.restore(timeline.shelf) if timeline else Shelf()
        if timeline and timeline.current:
            with reporting_mistakes():
                bench = timeline.current
                self.state = snapshot.restore(bench if with_code else self._without_code(bench))
                self.state.table()
        else:
            self.state = State()
            self.state.restart(builtin(DEFAULT_GRID))
        self.timeline = timeline or Timeline((), ())
        self.playback: Playback | None = None
        self.speed = 8.0
        self.experiment: Experiment | None = None  # while it runs
        self.figure: Callable[[], Figure] | None = None  # gives the one that is being made
        self.stopping = False  # set by the host, between slices
        self.stopped = False  # the last command was stopped early
        self.for_lesson = False  # a lesson is running the commands, so no map is the user's work
        self.asked_for_lesson = False  # the tour is open in a new lab, even if nobody wants it
        self.file: Attachment | None = None
        self.files: list[Attachment] = []
        self.last_step = ""  # what the latest step did to its entry, for the grid
        self.entry: Entry | None = None  # the one that a change would give /undo
        self._changed = False
        self._saved: Saved | None = None
        self.commit()

    @property
    def agents(self) -> list[str]:
        return list(dict.fromkeys([*self.shelf.agents, self.state.agent]))

    @property
    def own_worlds(self) -> list[str]:
        used = [self.state.grid] if "world" in self.state.code else []
        names = [*self.shelf.names("world"), *self.shelf.names("map"), *used]
        return [name for name in dict.fromkeys(names) if name not in WORLDS]

    @property
    def has_draft(self) -> bool:
        """The editor shows other code than the bench runs."""
        return any(map(self.is_drafted, self.state.code))

    def is_drafted(self, role: Role) -> bool:
        return self.file_of(role).shown != self.state.code[role].source

    def file_of(self, role: Role) -> File:
        """The shelf's copy of a file that the bench runs."""
        return self.shelf.code(role, self.state.code[role].name)

    def source_of(self, agent: str) -> str:
        return self.state.source if agent == self.state.agent else self.shelf.agent(agent).text

    def execute(self, text: str) -> Slices:
        command, arguments = parse(text)
        result = command.handler(self, *arguments)
        return result if isinstance(result, Reply) else (yield from result)

    def run_at_once(self, text: str) -> Reply:
        """Runs a command within another, as a lesson's set-up does."""
        slices = self.execute(text)
        while True:
            try:
                next(slices)
            except StopIteration as end:
                reply: Reply = end.value
                return reply
            pulse()

    def changed(self, *lines: str) -> None:
        """A command calls this to be undoable. Unless it restarts, it gives its script's lines."""
        self._changed, self._saved = True, None
        self.state.record += lines

    def change_draft(self, role: Role, draft: str | None) -> None:
        """Replaces the editor's text so that /undo brings it back."""
        file = self.file_of(role)
        if self.entry and snapshot.code_in(self.entry.bench).get(role) == self.state.code[role]:
            self.entry = self.entry._replace(editor=(role, file.shown))
        self.shelf.put(file.with_draft(draft))
        self.changed()

    def gather(self, tab: OtherShelf, only_homework: bool = False) -> None:
        """Adds another tab's shelf. A damaged one is ignored."""
        from qlab.lab.tabs import catch_up

        with suppress(LabError, LookupError):
            other = shelving.restore(tuple(tab["texts"]))
            other.keep_typing(tab["drafts"], tab["saved"])
            catch_up(self.shelf, other)
            if not only_homework:
                self.shelf.gather(other)
            self.commit_shelf()

    def keep_though_failing(self, file: File) -> File:
        """Keeps a file on the shelf, although the command that brought it is about to fail."""
        self.shelf = shelving.restore(self.timeline.shelf)
        file = self.shelf.add(file)
        self.commit_shelf()
        return file

    def begin(self, label: str, gesture: str = "") -> None:
        """If what follows changes the bench, /undo will return to the latest checkpoint."""
        self.entry, self._changed = Entry(label, self.timeline.current, None, gesture), False

    def separate(self, label: str) -> None:
        """What follows is a change of its own, for /undo."""
        self.commit()
        self.begin(label)

    def secure(self) -> None:
        """Makes the undo entry now, before any code runs that might never return."""
        if self.entry:
            self.timeline, self.entry = self.timeline.remembering(self.entry), None

    def commit(self) -> None:
        """Takes a checkpoint, but never of a table that has invalid values."""
        run, table = self.state.run, self.state.table()
        if (saved := self._unchanged()) and (saved.table is table or saved.table == table):
            current = snapshot.with_run_of(self.timeline.current, self.state)
        else:
            current, self.unsaved = snapshot.take(self.state)
        self._shelve_map()
        if self.state.question == self.shelf.course.place:
            self.shelf.benches[self.state.question] = current
        if self._changed:
            self.secure()
        self.timeline = self.timeline._replace(current=current)
        self._saved = Saved(run, run.steps, table)
        self.commit_shelf()
        self._committed = monotonic()

    def table(self) -> QTable:
        """As `State.table`, but it does not read a table that cannot have changed."""
        saved = self._unchanged()
        return saved.table if saved else self.state.table()

    def _unchanged(self) -> Saved | None:
        """Built-in code changes only by a step or a command. Other code can in any method."""
        saved, run = self._saved, self.state.run
        is_same = saved and (saved.run, saved.steps) == (run, run.steps)
        return saved if is_same and run.program.is_builtin else None

    @property
    def is_commit_due(self) -> bool:
        return monotonic() - self._committed > CHECKPOINT_SECONDS

    @contextmanager
    def rehearsal(self, saved: snapshot.Snapshot | None = None) -> Iterator[State]:
        """A temporary copy of a state, by default of this one."""
        with self.state.program.undisturbed():
            yield snapshot.restore(saved or snapshot.take(self.state)[0])

    def unsaved_note(self) -> str:
        return (
            f"{listed(self.unsaved, 'and')} cannot be saved, so that data is reset when you undo "
            "or open a saved lab. The lab can save numbers, text, lists, tuples, dicts, sets, "
            "deques and arrays."
        )

    def commit_shelf(self) -> None:
        self.shelf.date_code()
        self.timeline = self.timeline._replace(shelf=shelving.take(self.shelf))

    def _shelve_map(self) -> None:
        state = self.state
        if state.map_name and isinstance(state.blueprint, MapWorld):
            text = state.blueprint.map.text
            file = self.shelf.files.get(("map", state.map_name))
            if not file:
                self.shelf.put(File("map", state.map_name, text, state.grid))
            elif file.text != text:
                is_passing = self._is_mid_stroke(file.text)
                self.shelf.put(replace(file, text=text) if is_passing else file.with_text(text))

    def _is_mid_stroke(self, map: str) -> bool:
        """The current stroke drew that map. A whole stroke leaves only one earlier version."""
        if not (self.entry and self.timeline.continues(self.entry.gesture)):
            return False
        return map != snapshot.head_in(self.timeline.undo[-1].bench).get("map")

    def _without_code(self, bench: snapshot.Snapshot) -> snapshot.Snapshot:
        """With the original code. The edited code stays in the editor, unapplied."""
        for role, name, source in snapshot.code_in(bench).values():
            file = self.shelf.code(role, name)
            if source != file.original:
                self.shelf.put(file.unapplied(file.original))
                bench = snapshot.with_source(snapshot.untrained(bench), role, file.original)
        return bench

    def fall_back(self) -> None:
        """Returns to the latest checkpoint."""
        self._changed, self.entry, self._saved = False, None, None
        self.shelf = shelving.restore(self.timeline.shelf)
        self.state.program.register()
        try:
            with reporting_mistakes():
                if snapshot.take(self.state)[0] == self.timeline.current:
                    return
        except (LabError, AttributeError):
            pass  # too broken even to compare
        try:
            with reporting_mistakes():
                self.state = snapshot.restore(self.timeline.current)
        except CodeError:  # it loaded once, and now it does not
            self.state = snapshot.restore(self._without_code(self.timeline.current))
            self.commit()
