"""The My work tab, which lists the shelf, and the Earlier work dialog, which lists the slots."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from pyscript import document, window

from qlab.page import dom
from qlab.page.storage.autosave import Autosave, StorageError
from qlab.page.storage.browser import BrowserStorage
from qlab.wire.messages import Request, WorkFile

SURE = "Yes, delete"


class MyWork:
    def __init__(self, submit: Callable[[Request], None]) -> None:
        self._submit = submit
        self._files: list[WorkFile] = []
        self._list = dom.by_id("work-list")
        dom.on(self._list, "click", self._clicked)
        dom.on(self._list, "submit", self._rename)

    def show(self, files: list[WorkFile]) -> None:
        self._files = files
        if not dom.by_id("work").hidden:
            self.fill()

    def fill(self) -> None:
        unfolded = {found.dataset.file for found in dom.select("#work-list details[open]")}
        had_focus = self._list.matches(":focus-within")
        self._list.replaceChildren()
        dom.by_id("work-empty").hidden = bool(self._files)
        for file in self._files:
            name, item = file["file"], dom.element("li", parent=self._list)
            summary = f"{file['summary']} It is in use." if file["in_use"] else file["summary"]
            _row(item, name, summary, name, ("Open", "Rename", "Download", "Delete"))
            if file["versions"]:
                fold = dom.element("details", parent=item)
                fold.dataset.file, fold.open = name, name in unfolded
                dom.element("summary", _versions_title(file), parent=fold)
                for version in file["versions"]:
                    title = "Draft" if version["name"] == "draft" else f"Version {version['name']}"
                    target = f"{name} {version['name']}"
                    _row(fold, title, version["summary"], target, ("Open", "Download", "Delete"))
        if had_focus:
            dom.by_id("work").focus()

    def _clicked(self, event: Any) -> None:
        if not (button := event.target.closest("button[data-does]")):
            return
        action, target = button.dataset.does, button.dataset.target
        if action == "rename":
            _ask_for_name(button.closest(".row"), target)
        elif action != "delete" or is_confirmed(button, event):
            self._submit(Request(text=f"/work {action} {target}"))

    def _rename(self, event: Any) -> None:
        event.preventDefault()
        form = event.target
        file, name = form.dataset.target, form.elements[0].value
        self.fill()
        if name.strip() not in ("", file.rpartition(".")[0]):
            self._submit(Request(text=f"/work rename {file} {name}"))


class EarlierWork:
    def __init__(self, autosave: Autosave, storage: BrowserStorage) -> None:
        self._autosave, self._storage = autosave, storage
        dom.on_click("earlier-list", "slot", self._switch_to)
        dom.on("earlier-list", "click", self._delete)

    async def fill(self) -> None:
        holder, slots = dom.by_id("earlier-list"), []
        with suppress(StorageError):
            slots = await self._autosave.others()
        holder.replaceChildren()
        for slot in slots:
            row = dom.element("div", style="row", parent=holder)
            when = window.Date.new(slot["saved"] * 1000).toLocaleString()
            draft = ", with unapplied code" if slot["drafts"] else ""
            dom.prose("button", f"{when}: {slot['label']}{draft}", parent=row).dataset.slot = slot[
                "id"
            ]
            delete = dom.element("button", "Delete", "quiet", row)
            delete.type, delete.dataset.unwanted = (
                "button",
                slot["id"],
            )  # it must not close the dialog
        if not slots:
            dom.element("p", "There is none yet.", "hint", holder)

    def _switch_to(self, slot: str) -> None:
        self._autosave.switch_to(slot)
        window.location.reload()

    def _delete(self, event: Any) -> None:
        async def remove(slot: str) -> None:
            with suppress(StorageError):
                await self._storage.remove(slot)
            await self.fill()

        if (button := event.target.closest("[data-unwanted]")) and is_confirmed(button, event):
            dom.start(remove(button.dataset.unwanted))


def is_confirmed(button: Any, event: Any) -> bool:
    """Deleting takes two presses, and a double click counts as one."""
    if button.classList.contains("danger"):
        return bool(event.detail < 2)
    button.className, button.textContent = "danger", SURE
    button.removeAttribute("aria-label")
    return False


def _row(parent: Any, title: str, summary: str, target: str, actions: tuple[str, ...]) -> None:
    row = dom.element("div", style="row", parent=parent)
    about = dom.element("div", parent=row)
    dom.prose("strong", title, parent=about)
    dom.prose("div", summary, "hint", about)
    buttons = dom.element("span", parent=row)
    for action in actions:
        button = dom.element("button", action, "" if action == "Open" else "quiet", buttons)
        button.dataset.does, button.dataset.target = action.lower(), target
        button.setAttribute("aria-label", f"{action} {target}")


def _versions_title(file: WorkFile) -> str:
    earlier = sum(version["name"] != "draft" for version in file["versions"])
    if earlier == len(file["versions"]):
        return f"Earlier versions ({earlier})"
    return f"A draft, and earlier versions ({earlier})" if earlier else "A draft"


def _ask_for_name(row: Any, file: str) -> None:
    form = document.createElement("form")
    form.className, form.dataset.target = "row", file
    box = dom.element("input", parent=form)
    box.value = file.rpartition(".")[0]
    box.setAttribute("aria-label", f"New name for {file}")
    dom.element("button", "Rename", "primary", form)
    row.replaceWith(form)
    box.focus()
    box.select()
