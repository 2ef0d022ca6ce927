"""Installs the service worker, and offers a new release when one is waiting."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from pyodide.ffi import JsException
from pyscript import document, window

from qlab.page.dom import by_id, glue, on


async def go_offline(report: Callable[[], None]) -> None:
    """Called once the lab is ready, so that none of this delays start-up."""
    await glue.prefetch()
    if not document.querySelector("link[rel=manifest]"):  # the one file has everything already
        report()
        return
    # A plain-HTTP address has no service workers, and a browser's settings may refuse them.
    with suppress(JsException, AttributeError):
        workers = window.navigator.serviceWorker
        _offer_updates(workers, await workers.register("service-worker.js"))
        await workers.ready
        await glue.makeSnapshot()  # the next visit will start from it
        report()


def _offer_updates(workers: Any, registration: Any) -> None:
    button = by_id("update")

    def look(event: Any = None) -> None:
        if registration.waiting and registration.active:
            button.hidden = False

    def watch(event: Any = None) -> None:
        if registration.installing:
            on(registration.installing, "statechange", look)

    def update(event: Any) -> None:
        if registration.waiting:
            on(workers, "controllerchange", lambda _: window.location.reload())
            registration.waiting.postMessage("update")
        else:  # another tab has already let it in
            window.location.reload()

    on(registration, "updatefound", watch)
    on(button, "click", update)
    watch()
    look()
