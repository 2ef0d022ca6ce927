"""What each command means for the editor's unapplied text, which the lab knows nothing of."""

import json

from qlab.messages import Answer, Attachment, Request, split_command
from qlab.packing import decoded
from qlab.page.autosave import Autosave
from qlab.page.editor import Editor
from qlab.page.transfer import attachment

NOT_APPLIED = "The editor has changes that are not applied yet, and this went without them."


class Drafts:
    def __init__(self, editor: Editor, autosave: Autosave) -> None:
        self._editor, self._autosave = editor, autosave
        self._undoing = ""

    def before(self, request: Request, undoable: str) -> None:
        """`undoable` is the command that /undo would take back."""
        name, rest = split_command(request["text"])
        editor, self._undoing = self._editor, split_command(undoable)[0]
        if name == "apply" and not rest:
            request["file"] = attachment(editor.file_name, editor.text.encode(errors="replace"))
        elif name == "save":
            request["file"] = attachment(
                "drafts", json.dumps(self._autosave.slot["drafts"]).encode()
            )
        elif (name == "open" and rest) or (name == "restore" and editor.has_draft):
            # Now, before anything that is opened can run.
            self._autosave.set_aside(for_link=name == "open" and "file" not in request)

    def after(self, request: Request, answer: Answer) -> bool:
        """Returns whether there is a mistake to see in the editor."""
        name, rest = split_command(request["text"])
        editor, file = self._editor, request.get("file")
        if not answer["ok"]:
            self._autosave.opening_link = False
            is_offered = bool(
                name == "open" and answer["line"] and file and editor.offer(_text(file))
            )
            if name != "open" or is_offered:
                editor.mark(answer, in_draft=bool(file) and name != "save")
            return is_offered
        if name == "apply":
            editor.applied(_text(file) if file else "")
        elif name == "restore" or (name == "open" and rest):
            editor.uncover(is_new_code=any(e["kind"] == "applied" for e in answer["effects"]))
        elif name == "undo" and self._undoing in ("restore", "open"):
            editor.cover_again()
        elif editor.has_draft and (
            name in ("check", "share") or (name, rest[:4]) == ("export", "code")
        ):
            answer["text"] += f"\n{NOT_APPLIED}"
        return False


def _text(file: Attachment) -> str:
    return decoded(file["data"]).decode("utf-8-sig", "replace")
