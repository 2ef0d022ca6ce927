"""Adds files to a class. Each becomes a hand-in to mark, or is listed with a reason."""

from collections.abc import Generator, Iterator
from functools import partial
from pathlib import PurePath
from time import monotonic

from qlab.course.ids import id_key
from qlab.course.lessons import Lesson
from qlab.lab.core import Lab
from qlab.lab.marking.names import has_id, is_same_place, sender_of
from qlab.lab.marking.reading import Read, read_file
from qlab.lab.marking.store import Rejected, Store, Submission, digest, parsed
from qlab.lab.marking.unpacking import Found, Member, Unpacker
from qlab.lab.pacing import SLICE_SECONDS
from qlab.running.mistakes import reporting_mistakes
from qlab.text.errors import LabError
from qlab.text.numbers import counted
from qlab.wire.messages import Attachment, Progress
from qlab.wire.packing import decoded


class Intake:
    """One batch of files. The class stays as it is until `add` has read them."""

    def __init__(self, lab: Lab, lesson: Lesson) -> None:
        self.new = self.known = 0  # hand-ins
        self.replaced: list[str] = []  # files that could not be marked, and now can
        self.is_cut_short = False
        self._lab, self._lesson, self._unpacker = lab, lesson, Unpacker()
        self._store = Store(lab.shelf, lesson)
        texts = self._store.texts()["unmarked"]
        self._earlier = {key: x for key, text in texts.items() if (x := parsed(text, Rejected))}

    def add(self, path: str) -> Generator[Progress, None, None]:
        """Takes the files that came with the request, or else the path."""
        files: list[tuple[str, str, Read | str]] = []
        paused = monotonic()
        for found in self._files(path):
            files.append((found.name, digest(found.data), found.problem or self._read(found)))
            if monotonic() - paused > SLICE_SECONDS:
                yield Progress(done=self._unpacker.done, text=f"Read {counted(len(files), 'file')}")
                paused = monotonic()
            if self._lab.stopping:
                self.is_cut_short = True
                break
        for name, content, read in files:
            if isinstance(read, str):
                self._reject(Rejected(file=name, reason=read, content=content))
            else:
                self._accept(name, read)

    def _files(self, path: str) -> Iterator[Found]:
        lab, unpacker = self._lab, self._unpacker
        given = lab.files or ([lab.file] if lab.file else [])
        if len(given) == 1 and "problem" not in given[0]:
            return unpacker.file(given[0]["name"], decoded(given[0]["data"]))
        if given:
            members = (
                Member(file["name"], len(file["data"]) * 3 // 4, partial(_data_of, file))
                for file in given
            )
            return unpacker.folder("This set of files", members)
        assert lab.host.read
        if lab.host.list_folder and (listing := lab.host.list_folder(path)) is not None:
            read = lab.host.read
            members = (Member(name, size, partial(read, whole)) for name, size, whole in listing)
            return unpacker.folder(path, members)
        return unpacker.file(PurePath(path).name, lab.host.read(path))

    def _read(self, found: Found) -> Read | str:
        try:
            with reporting_mistakes():
                return read_file(found.name, found.data, self._lesson)
        except LabError as error:
            return str(error)

    def _accept(self, name: str, read: Read) -> None:
        store, handin = self._store, read.handin
        copy, answers = digest(handin.assignment), list(handin.answers.values())
        work = [(given.get("text"), given.get("values")) for given in answers]
        key = digest([id_key(handin.id), copy, work])
        store.put("copy", copy, handin.assignment)
        there = parsed(store.get("file", key), Submission)
        if not there:
            self.new += 1
            submission = Submission(
                id=handin.id, file=name, copy=copy, answers=answers, is_saved_lab=read.is_saved_lab
            )
            store.put("file", key, submission)
            self._replace_damaged(name, handin.id)
            return
        self.known += 1
        is_same_sender = sender_of(name) and sender_of(name) == sender_of(there["file"])
        if not (is_same_place(name, there["file"]) or is_same_sender):
            # One student may have sent another's file, and they must not go missing.
            reason = f"It is the same as a hand-in that is already here. Its ID is {handin.id}."
            self._reject(Rejected(file=name, reason=reason, content=key))

    def _reject(self, rejected: Rejected) -> None:
        for key, earlier in self._earlier.items():
            is_same = earlier["content"] == rejected["content"]
            if is_same and is_same_place(earlier["file"], rejected["file"]):
                self._store.put("unmarked", key, rejected | {"file": earlier["file"]})
                return
        self._store.put("unmarked", digest([rejected["file"], rejected["content"]]), rejected)

    def _replace_damaged(self, name: str, id: str) -> None:
        """Many students' files can have one name, so it must also show whose file it is."""
        is_own = "/" in name or sender_of(name)
        for key, earlier in list(self._earlier.items()):
            old = earlier["file"]
            if (is_own and old == name) or (is_same_place(old, name) and has_id(name, id)):
                self._store.drop("unmarked", key)
                self.replaced.append(self._earlier.pop(key)["file"])


def _data_of(file: Attachment) -> bytes:
    if "problem" in file:
        raise LabError(file["problem"])
    return decoded(file["data"])
