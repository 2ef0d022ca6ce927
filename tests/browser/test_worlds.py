import re

import pytest
from playwright.sync_api import expect

from browser.visitor import WALL, Visitor
from qlab.lab.availability import VIEWS
from support import Session, experiment_after


@pytest.mark.shared
def test_painting_a_maze_for_the_mouse(lab):
    mouse = lab.page.mouse
    lab.run("/grid mouse")
    assert lab.colours("#grid")[180, 186, 198] > 50  # its fur
    top, bottom, spare = (lab.cell_centre(*cell, goal=(8, 8)) for cell in ((0, 4), (7, 4), (5, 0)))
    mouse.move(*top)
    mouse.down()
    mouse.move(*bottom, steps=2)
    mouse.up()
    for _ in range(2):  # put down, then lift
        mouse.click(*spare)
        lab.ready()
    assert lab.status["map"] == ["....#....", ".S..#....", *["....#...."] * 6, "........G"]
    assert lab.colours("#grid")[WALL] > 5000
    assert "reaches the goal in 14 steps" in lab.run("/explore 5000", "/policy")
    lab.run("/undo", "/undo", "/undo", "/undo")
    assert "#" not in "".join(lab.status["map"])
    lab.run("/play 500", "/stop", "/explore 40 watch")
    expect(lab.page.locator(".notice")).to_contain_text("All the drops are made")


@pytest.mark.shared
def test_painting_from_the_keyboard_during_play_keeps_the_table(lab):
    page = lab.page
    lab.run("/episode 100", "/play")
    page.click("#edit-map")
    page.click("[data-brush=trap]")
    page.focus("#grid")
    page.mouse.move(0, 0)
    for key in ("ArrowUp", "ArrowRight", "Space"):
        page.keyboard.press(key)
    lab.ready()
    expect(page.locator("#play")).to_have_text("Stop")
    lab.run("/stop")
    status = lab.status
    assert (status["map"][3], status["episodes"] >= 100) == (".X...", True)
    page.click("text=Size…")
    page.fill("#size-columns", "7")
    lab.click("text=Resize >> nth=-1")
    assert lab.status["map"][3] == ".X....."


def test_painting_by_touch(profile, site):
    lab = Visitor(profile(viewport={"width": 390, "height": 844}, has_touch=True).new_page()).open(
        site
    )
    lab.page.get_by_role("button", name="Why?").tap()
    expect(lab.ready().page.locator(".reply").last).to_be_in_viewport()
    lab.page.tap("#edit-map")
    lab.page.touchscreen.tap(*lab.cell_centre(1, 3, goal=(0, 4)))
    assert lab.ready().status["map"][1] == "...#."


@pytest.mark.shared
def test_arrow_keys_move_and_pointing_inspects(lab):
    lab.page.focus("#grid")
    for key in ("ArrowUp", "ArrowRight", "ArrowLeft"):
        lab.page.keyboard.press(key)
    assert lab.ready().status == experiment_after("/move up", "/move right", "/move left")
    lab.page.mouse.move(*lab.cell_centre(4, 0, goal=(0, 4)))
    expect(lab.page.locator("#inspector")).to_contain_text("Cell A5")
    expect(lab.page.locator("#cell-table tbody tr").first).to_have_text("↑ up−0.021")
    lab.run("/slip 0.2", "/solve")
    expect(lab.page.locator("#cell-note")).to_contain_text("0.8·(-0.04 + 0.9·")


@pytest.mark.shared
def test_maps_come_by_paste_drop_and_file(lab):
    send = """([type, text]) => {
      const data = new DataTransfer();
      type === "paste" ? data.setData("text", text) : data.items.add(new File([text], "m.txt"));
      const options = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
      command.dispatchEvent(new (type === "paste" ? ClipboardEvent : DragEvent)(type, options));
    }"""
    link = Session()("/map S#/.G", "/share").data["link"]
    mailed = "\n".join(f">> {link[i : i + 70]}" for i in range(0, len(link), 70))
    for kind, text, rows in [
        ("paste", "\tS\t\n\t#\tG\n", [".S.", ".#G"]),
        ("paste", "\t\t\nS\tC\tG\n", ["...", "SCG"]),
        ("paste", "```\n#one command\n/map SXG\n```", ["SXG"]),
        ("paste", mailed, ["S#", ".G"]),
        ("drop", '["SFH", "FFG"]', ["S.X", "..G"]),
    ]:
        with lab.replying():
            lab.page.evaluate(send, [kind, text])
        assert lab.status["map"] == rows
    for encoding in ("utf-16", "cp1252"):
        reply = lab.choose_file("Café.csv", "S,,G\r\ntitle: é,,\r\n".encode(encoding))
        assert re.match("café.* 1×3", reply, re.IGNORECASE)
    assert "row 2, column 1" in lab.choose_file("m.txt", b"S.\nqG")


@pytest.mark.shared
def test_every_view_draws_something_of_its_own_at_every_size(lab):
    for grid in ("windy", "random 50"):
        lab.run(f"/grid {grid}", "/step 300", "/iterate 5")
        views = [view for view in VIEWS if view not in ("chances", "traces")]
        pictures = {
            (lab.send(f"/view {view}"), lab.picture("#grid").tobytes())[1] for view in views
        }
        assert len(pictures) == len(views)
