"""After any sequence of commands, undos and reloads, nothing made is lost, and no link leaks."""

import json
import re

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from qlab.world.grid.reading import read_map
from support import Session, edit, unpacked_link

COMMANDS = [
    *["/undo", "/undo", "/redo", "/restore", "/reset", "/apply", "/new", "/next"] * 2,
    *("/agent sarsa", "/agent q-learning", "/agent my-sarsa", "/agent my-agent", "/agent shared"),
    *("/grid maze", "/grid my-map", "/grid my-map", "/resize 6 6", "/set step -1", "/episode 2"),
    *("/lesson rewards", "/lesson write-it", "/lesson be-the-agent 4", "/lesson setup"),
    *(
        "/lesson restart",
        "/lesson keep",
        "/lesson close",
        "/work rename my-agent best",
        "/work rename my-map cave",
    ),
    *("/work rename q-learning shared", "/work open q-learning 1", "/work open my-map 1"),
]
NAMES = st.sampled_from(["q-learning", "my-sarsa", "my-agent", "shared"])


class Keeping(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.lab, self.count = Session(), 0
        self.texts, self.maps = set(), set()

    def new_text(self):
        self.count += 1
        self.texts.add(text := edit(f"text {self.count}."))
        return text

    def everything(self):
        """Each text that My work offers, got by the commands that a user has."""
        return {
            self.lab.download(f"/work download {file['file']} {version}").decode(): (
                file["file"],
                version,
            )
            for file in self.lab("/work").data["files"]
            for version in ["", *(version["name"] for version in file["versions"])]
        }

    @rule(texts=st.lists(st.sampled_from(COMMANDS), min_size=1, max_size=3))
    def commands(self, texts):
        for text in texts:
            assert not re.search(r"[A-Z]\w+Error\b", self.lab.attempt(text).text)

    @rule()
    def apply(self):
        self.lab.apply(self.new_text())

    @rule()
    def type_over_the_editor(self):
        self.texts.discard(self.lab.shelf.agent(self.lab.state.agent).draft)
        self.lab.type(self.new_text())

    @rule(cells=st.lists(st.sampled_from(["B1", "C1", "C2", "D2"]), min_size=1, max_size=3))
    def paint_a_stroke(self, cells):
        self.count += 1
        replies = [
            self.lab.attempt(f"/cell {cell} trap", gesture=str(self.count)) for cell in cells
        ]
        if any(reply.ok for reply in replies):
            self.maps.add(self.lab.state.blueprint.map.rows)

    @rule()
    def load_a_map(self):
        self.count += 1
        self.lab(f"/map S{'.' * (4 + self.count % 40)}/G{'.' * (4 + self.count % 40)}")
        self.maps.add(self.lab.state.blueprint.map.rows)

    @rule(name=NAMES, carrier=st.sampled_from(["agent", "lab", "link"]), edited=st.booleans())
    def open_someone_elses(self, name, carrier, edited):
        sender = Session()
        if carrier == "agent":
            assert self.lab.open(f"{name}.py", self.new_text()).ok
            return
        if edited:
            sender.open(f"{name}.py", self.new_text()), sender("/cell B1 wall")
            self.maps.add(sender.state.blueprint.map.rows)
        if carrier == "lab":
            assert self.lab.open("lab.json", sender.download("/save")).ok
        else:
            self.lab(sender("/share").data["link"])

    @precondition(lambda self: self.lab.shelf.files)
    @rule(draws=st.data())
    def delete(self, draws):
        places = self.everything()
        name, version = draws.draw(st.sampled_from(sorted(places.values())))
        [file] = [file for file in self.lab.shelf if file.file_name == name]
        gone = {text for text, place in places.items() if place == (name, version)}
        gone |= set() if version else {file.text, file.shown, *file.earlier}
        self.lab(f"/work delete {name} {version}")
        self.texts -= gone
        self.maps -= {read_map(text).rows for text in gone if file.kind == "map"}

    @rule()
    def reload(self):
        self.lab.reload()

    @invariant()
    def all_that_was_made_can_be_got_back(self):
        places = self.everything()
        assert self.texts <= places.keys()
        assert self.maps <= {
            read_map(t).rows for t, (name, _) in places.items() if name.endswith(".txt")
        }

    @invariant()
    def a_link_holds_only_what_the_bench_runs(self):
        state = self.lab.state
        for command in ("/share", "/share here"):
            text = unpacked_link(self.lab(command).data["link"])
            assert set(re.findall(r"text \d+\.", text)) <= set(
                re.findall(r"text \d+\.", state.source)
            )
            assert {file["text"] for file in json.loads(text)["files"]} <= {
                state.source,
                state.blueprint.map.text,
            }

    @invariant()
    def a_saved_lab_holds_no_earlier_version(self):
        present = "".join(file.text + file.shown for file in self.lab.shelf)
        saved = self.lab.download("/save").decode()
        assert set(re.findall(r"text \d+\.", saved)) == set(re.findall(r"text \d+\.", present))


TestKeeping = Keeping.TestCase
TestKeeping.settings = settings(max_examples=60, stateful_step_count=25)
