"""Runs a request. If it fails, the lab returns to the last checkpoint."""

from qlab.lab.core import Lab
from qlab.lab.grammar import Reply, Slices
from qlab.lab.lessons import tutor
from qlab.lab.pacing import Playback
from qlab.running.mistakes import reporting_mistakes
from qlab.text.errors import CodeError, LabError, LibrariesNeeded, WorldError, clipped
from qlab.wire.messages import Request, split_command


def perform(lab: Lab, request: Request) -> Slices:
    """Never raises for a user's mistake: the reply says what it was."""
    before, unsaved = None, lab.unsaved
    lab.stopping, lab.file, lab.files = False, request.get("file"), request.get("files", [])
    lab.host.downloads = request.get("downloads", lab.host.downloads)
    if "drafts" in request:  # they are kept even if the command fails
        lab.shelf.keep_typing(request["drafts"], request.get("typed"))
        lab.commit_shelf()
    if "tabs" in request:
        for tab in request["tabs"]:
            lab.gather(tab, only_homework=True)
        return Reply("")
    try:
        with reporting_mistakes():
            if lab.playback:
                lab.commit()
                lab.playback.interrupt()
            before = lab.timeline
            lab.begin(_label(request), request.get("gesture", ""))
            locked = tutor.locked_by_a_puzzle(lab)
            reply = yield from lab.execute(request["text"])
            reply.data |= reply.tables() if lab.host.reads_data else {}
            lab.stopped = lab.stopping
            if not lab.stopping:
                tutor.after_command(lab, request["text"], reply, locked)
            lab.commit()
    except LibrariesNeeded:
        lab.timeline = before or lab.timeline
        lab.fall_back()
        raise
    except LabError as error:
        if before and not isinstance(error, CodeError):
            lab.timeline = before
        return _failure(lab, error, ran=lab.entry is None)
    finally:
        lab.entry = lab.file = lab.experiment = lab.figure = None
        lab.files = []
    if lab.unsaved and lab.unsaved != unsaved:
        reply.text += f"\n{lab.unsaved_note()}"
    return reply


def tick(lab: Lab) -> Reply | None:
    """Advances /play. There is a reply only when that ends by itself."""
    playback = lab.playback
    assert playback
    try:
        with reporting_mistakes():
            if due := playback.due(lab.speed):
                if playback.is_interrupted:
                    tutor.before_training(lab)
                lab.last_step = playback.advance(lab.state, due, lab.speed)
            if not playback.left:
                lab.playback = None
            if not playback.left or lab.is_commit_due:
                _commit_play(lab, playback)
    except LibrariesNeeded:
        playback.interrupt()
        lab.fall_back()
        raise
    except LabError as error:
        return _failure(lab, error, ran=True)
    return None if playback.left else Reply("All the drops are made. /policy shows the result.")


def _commit_play(lab: Lab, playback: Playback) -> None:
    playback.interrupt()
    lab.commit()
    if tutor.after_play(lab):
        lab.commit()
    lab.entry = None


def _failure(lab: Lab, error: LabError, ran: bool) -> Reply:
    if ran and isinstance(error, CodeError) and not error.line:
        try:  # the lab's own code has failed, most likely on a bad value in the table
            with reporting_mistakes():
                lab.state.table()
        except CodeError as cause:
            error = cause if cause.line else error
    lab.fall_back()
    reply = Reply(str(error), ok=False)
    if ran and isinstance(error.__cause__, IndexError) and {*lab.state.run.world.widths} != {4}:
        reply.text += "\nNot every state here has four actions. self.actions(s) lists them."
    if isinstance(error, CodeError):
        reply.line, reply.fatal = error.line, error.fatal
        reply.in_world = isinstance(error, WorldError)
        if ran:
            lab.playback = None
            reply.text += (
                f"\nThe lab is back at its last checkpoint, step {lab.state.run.steps:,}. "
                "/undo returns to before the command."
            )
    return reply


def _label(request: Request) -> str:
    name, rest = split_command(request["text"][:200])
    return clipped(" ".join([f"/{name}", *rest.split()]))
