"""Does in the page what a reply asks for."""

from qlab.page import dom
from qlab.page.canvas import pictures
from qlab.page.storage.transfer import WRITERS, download
from qlab.page.view import View
from qlab.wire.messages import Effect
from qlab.wire.packing import decoded


def carry_out(view: View, effect: Effect, command: str) -> None:
    """A download needs to have been asked for: an agent's code could forge the effect."""
    asked = command in WRITERS
    match effect["kind"]:
        case "download" if asked:
            download(effect["name"], decoded(effect["data"]))
        case "picture" if asked:
            dom.start(_export(view, effect["name"], effect["data"]))
        case "tab":
            view.open_tab(effect["name"])
            if effect["data"] in ("agent", "world"):
                view.editor.choose(effect["data"])
        case "show" if "chart" in effect["name"].split():
            view.choice.show_chart(True)
        case "everything":
            dom.glue.parts.showEverything(effect["name"] == "on")
        case "present":
            view.present(effect["name"] == "lesson")
        case "focus":
            view.choice.leave_marks()
            view.side.open_if_needed("lesson", "lesson")
            view.card.focus()
        case "suggest":
            view.box.suggest(effect["data"])
        case "pick":
            is_marking = command == "mark" and view.frame.get("marks")
            dom.by_id("marks-picker" if is_marking else "picker").click()


async def _export(view: View, name: str, kind: str) -> None:
    download(name, await pictures.png(kind, view.frame, view.stage, view.results.metric))
