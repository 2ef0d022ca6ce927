"""`qlab run`: feeds commands to a lab, prints its replies and carries out their effects."""

import json
import re
import sys
import time
from collections.abc import Iterator
from contextlib import redirect_stdout
from itertools import count
from pathlib import Path
from typing import Any

from qlab.analysis.jobs import Batch
from qlab.course.markup import as_text
from qlab.lab import Host, Lab, Reply, tick
from qlab.lab.decoding import text_of
from qlab.lab.grammar import command_name
from qlab.lab.lessons import card
from qlab.lab.shelf import GIVEN
from qlab.lab.views.stage import stage_text
from qlab.running.blueprints import WORLDS, CodedWorld
from qlab.running.printing import Printer
from qlab.terminal import script
from qlab.terminal.driver import drive
from qlab.terminal.folders import list_folder
from qlab.terminal.guard import guarded
from qlab.terminal.pictures import picture_file
from qlab.text.errors import LabError, clipped
from qlab.wire.messages import MAX_COMMAND, MAX_FILE, Attachment, Job, Request, split_command
from qlab.wire.packing import decoded, encoded

FOLDED_LINES = 12  # of a reply's details


class Session:
    def __init__(self, as_json: bool, trusts_code: bool, workers: int) -> None:
        self.lab = Lab(
            Host(read=_read, list_folder=list_folder, trusts_code=trusts_code, draw=picture_file)
        )
        self._as_json, self._workers = as_json, workers
        self._out = sys.stdout
        self._printer = Printer(
            lambda line: print(_safe(line), file=sys.stderr if as_json else self._out)
        )
        self._unusable = ""  # why --map, --world or --code failed
        self._lesson = ""  # the step last printed, once the user has asked for lessons

    def prepare(self, map_file: str | None, world_file: str | None, code_file: str | None) -> None:
        """If any file fails, so does every command: its numbers would be some other lab's."""
        try:
            if map_file:
                self._load(
                    map_file,
                    "/map " + json.dumps(text_of(map_file, _read(map_file)), ensure_ascii=False),
                )
            if world_file in WORLDS:
                self._load(world_file, f"/world {world_file}")
            elif world_file:
                self._load_code(world_file, "world")
            if code_file:
                self._load_code(code_file, "agent")
                self.lab.host.own_agent = self.lab.state.agent
        except LabError as error:
            self._unusable = str(error)
            print(_safe(self._unusable), file=sys.stderr)
        self.lab.timeline = self.lab.timeline._replace(undo=())

    def run(self, script_file: str | None, arguments: list[str]) -> int:
        failed = bool(self._unusable)
        try:
            for text in _commands(script_file, arguments):
                reply = self._answer(text)
                self._carry_out(reply)
                self._print(text, reply)
                failed |= not reply.ok
                if self.lab.playback and self._out.isatty() and not self._as_json:
                    self._animate()
        except LabError as error:  # the script cannot be read
            print(_safe(str(error)), file=sys.stderr)
            return 1
        return int(failed)

    def _answer(self, text: str) -> Reply:
        if problem := script.rewritten_by_shell(text):
            return Reply(problem, ok=False)
        return self._refusal(text) if self._unusable else self._perform(Request(text=text))

    def _load_code(self, file: str, role: str) -> None:
        data, state = _read(file), self.lab.state
        source, world = state.source, state.blueprint
        if role == "world":
            world = CodedWorld(text_of(file, data))
        else:
            source = text_of(file, data)
        _probe(file, {"source": source, "world": world.stored})
        attachment = Attachment(name=f"{Path(file).stem}.py", data=encoded(data))
        self._load(file, f"/open {role}", attachment)

    def _load(self, file: str, text: str, attachment: Attachment | None = None) -> None:
        reply = self._perform(
            Request(text=text, file=attachment) if attachment else Request(text=text)
        )
        if not reply.ok:
            raise LabError(f"{file}: {reply.text}")
        if not self._as_json:
            print(_safe(f"{file}: {reply.text}\n"))

    def _refusal(self, text: str) -> Reply:
        verdict = {"passed": False, "findings": [self._unusable]}
        return Reply(self._unusable, verdict if split_command(text)[0] == "check" else {}, ok=False)

    def _perform(self, request: Request) -> Reply:
        printer: Any = self._printer
        may_run_own_code = ("apply", "open", "undo", "redo")
        risky = (
            any(file.kind in GIVEN for file in self.lab.shelf)
            or command_name(request["text"]) in may_run_own_code
        )
        with redirect_stdout(printer), guarded(self._ask_to_stop, watchdog=risky):
            reply = drive(self.lab, request, self._workers)
        self._printer.finish()
        return reply

    def _ask_to_stop(self) -> None:
        self.lab.stopping = True

    def _carry_out(self, reply: Reply) -> None:
        for effect in reply.effects:
            if effect["kind"] == "link":
                reply.text += f"\n{effect['data']}"
            elif effect["kind"] == "download":
                try:
                    path = _write(effect["name"], decoded(effect["data"]), reply.data.pop("chosen"))
                except (OSError, ValueError) as error:
                    reason = getattr(error, "strerror", error)
                    reply.ok, reply.text = (
                        False,
                        f"Cannot write {clipped(effect['name'], 80)}: {reason}.",
                    )
                else:
                    reply.text, reply.data["file"] = (
                        reply.text.replace(effect["name"], path, 1),
                        path,
                    )

    def _print(self, text: str, reply: Reply) -> None:
        whole = "\n".join(filter(None, [reply.text, reply.more]))
        if self._as_json:
            shown = text if len(text) <= MAX_COMMAND else clipped(text)
            print(
                json.dumps({"command": shown, "ok": reply.ok, "reply": whole, "data": reply.data}),
                flush=True,
            )
            return
        if reply.folds and reply.more.count("\n") > FOLDED_LINES:
            whole = f"{reply.text}\n({reply.more_title}: --json lists them.)"
        parts = [f"> {clipped(text, 100)}", whole if reply.ok else f"Error: {whole}"]
        if reply.draws:
            parts.append(stage_text(self.lab.state))
        if self._lesson or "matches" in reply.data:
            printed, self._lesson = self._lesson, _lesson_text(self.lab)
            if self._lesson != printed:
                parts.append(self._lesson)
        print(_safe("\n".join(parts)), end="\n\n", flush=True)

    def _animate(self) -> None:
        """Redraws in place until Ctrl+C."""
        lab, height, drawn = self.lab, 0, 0.0
        lab.stopping, ended = False, None
        printer: Any = self._printer
        with redirect_stdout(printer), guarded(self._ask_to_stop, watchdog=False):
            while lab.playback and not lab.stopping and not (ended := tick(lab)):
                if time.monotonic() - drawn > 0.03:
                    text = (
                        f"{stage_text(lab.state)}\n{len(lab.state.run.history):,} episodes. "
                        "Ctrl+C stops."
                    )
                    print(
                        f"\x1b[{height}F" * bool(height) + f"\x1b[J{text}",
                        file=self._out,
                        flush=True,
                    )
                    height, drawn = text.count("\n") + 1, time.monotonic()
                time.sleep(lab.playback.delay(lab.speed))
        self._print("/stop", ended or self._perform(Request(text="/stop")))


def _commands(script_file: str | None, arguments: list[str]) -> Iterator[str]:
    if script_file is not None:
        yield from script.from_lines(text_of(script_file, _read(script_file)).split("\n"))
    elif not arguments:
        yield from script.from_lines(script.input_lines())
    yield from script.from_arguments(arguments)


def _lesson_text(lab: Lab) -> str:
    view = card.view(lab)
    lines = as_text(view["paragraphs"]).splitlines()
    offers = [button["command"] for button in view["actions"]]
    if homework := view["homework"]:
        lines += filter(None, [homework["status"]])
    if view["id"] == "":
        offers.append("/id …")
    if view["asks"] or (homework and homework["box"]):
        offers.append("/answer …")
    elif view["forward"] and not offers:
        offers.append("/next")
    if offers:
        lines.append("Try: " + "   ".join(offers))
    return "\n".join(["", *lines])


def _probe(file: str, group: dict[str, Any]) -> None:
    """Loads the file in a process first, where a loop at import or a crash can do no harm."""
    from qlab.terminal.pool import Pool

    pool = Pool(Batch([group], [Job(kind="probe", group=0, seed=1)]))
    try:
        while not pool.batch.finished:
            pool.poll()
    finally:
        pool.close()
    if error := pool.batch.results[0].get("error"):
        raise LabError(f"{file}: {error}")


def _read(name: str) -> bytes:
    try:
        with Path(name).expanduser().open("rb") as file:
            return file.read(MAX_FILE + 1)
    except (OSError, ValueError, RuntimeError) as error:
        raise LabError(
            f"Cannot read {clipped(name, 80)}: {getattr(error, 'strerror', error)}."
        ) from None


def _write(name: str, data: bytes, chosen: bool) -> str:
    """Only a name that the user typed replaces a file, and never with half of the new one."""
    path = Path(name).expanduser()
    if not chosen:
        numbered = (path.with_stem(f"{path.stem}-{n}") if n > 1 else path for n in count(1))
        path = next(candidate for candidate in numbered if not candidate.exists())
    partial = path.with_name(f".{path.name}.part")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    return str(path)


def _safe(text: str) -> str:
    """Text from a file or a link stays text: it cannot send the terminal escape codes."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text)
