"""Commands, good and bad, for random sequences through the lab and through the page."""

import json

from qlab.course.lessons import LESSONS
from qlab.lab.availability import CURVES, VIEWS
from qlab.lab.shelf import LESSON_VERBS
from qlab.running.following import POLICIES
from qlab.running.loading import AGENTS
from qlab.world.grid.builtin import GRIDS
from qlab.world.textbook import TEXTBOOK, builtin_world
from support import STOCK, world_source

RACING = builtin_world("racing")
# A world for each kind of picture, and maps with each kind of rule.
EVERY_KIND = [
    *(f"/world {name}" for name in ("small", "cliff", "bandit", "jumps", "blocking", "exits")),
    *(f"/world {name}" for name in TEXTBOOK),
    "/map S.G/.../moves: king",
    f"/apply world {json.dumps(world_source('yield 1, state + chr(97), -1', '[0, 1] * (len(state) < 25)').replace('start = 0', 'start = str()'))}",
]
SAMPLES = [
    *(f"/agent {name}" for name in AGENTS),
    *(f"/grid {name}" for name in (*GRIDS, "random 7") if name not in ("dyna", "shortcut")),
    *(f"/world {name}" for name in (*TEXTBOOK, "my-world")),
    *("/new world", "/code world", "/restore world", "/set luck 0.9", "/set heads 0.5"),
    *(
        f"/apply world {json.dumps(source)}"
        for source in (RACING.replace("-10", "-1"), RACING.replace("0.5", "0.4"))
    ),
    *(
        "/move #2",
        "/export world",
        "/work open worlds/racing.py 1",
        "/work delete worlds/my-world.py",
    ),
    *(
        "/work rename worlds/racing.py car",
        "/compare cap=5,9 runs=2 episodes=1",
        "/map S.G/moves: king/endings: exit",
    ),
    *(f"/view {name}" for name in VIEWS),
    *("/show", "/show seed, code", "/show chart", "/show everything", "/present"),
    *(f"/curve {name}" for name in CURVES),
    *(
        f"/lesson {name}"
        for name in (*LESSONS, *LESSON_VERBS)
        if name not in ("planning", "network")
    ),
    *(
        f"/export {kind}"
        for kind in ("q", "npy", "episodes", "map", "script", "code", "compare", "grid")
    ),
    *(f"/cell B2 {kind}" for kind in ("wall", "floor", "goal", "trap", "cliff", "start")),
    *(f"/apply {json.dumps(source)}" for source in (STOCK.replace("max", "min"), "def (")),
    *["/step", "/step 30", "/episode", "/episode 2", "/explore 20", "/move up", "/move left"] * 3,
    *(
        "/alpha 1",
        "/alpha 2",
        "/gamma 1",
        "/gamma 0",
        "/epsilon 0",
        "/slip 0.3",
        "/slip 1",
        "/seed 7",
    ),
    *(
        "/set step 0.1",
        "/set cap 3",
        "/set q0 5",
        "/set epsilon_decay 0.5",
        "/set planning 2",
        "/set",
    ),
    *(
        "/map S",
        "/map S#G",
        "/map Sa/m./a: end 1 sd 1/m: pay 1/after 1: B1 wall",
        "/map ..",
        "/map",
    ),
    *(
        "/resize 6 7",
        "/resize 1 1",
        "/play 1000",
        "/explore 5 watch",
        "/stop",
        "/undo",
        "/redo",
        "/reset",
    ),
    *("/policy", "/solve", "/iterate 2", "/why", "/status", "/inspect B2", "/help", "/glossary q"),
    *(f"/follow {name}" for name in POLICIES),
    *("/evaluate", "/evaluate greedy", "/arrow A1:B2 right", "/alpha 1/n", "/set epsilon_min 0.2"),
    *(
        "/figure",
        "/figure 4.3",
        "/figure example 6.2 runs=1",
        "/figure 8.2 setup",
        "/export figure",
    ),
    *("/code", "/new", "/restore", "/check q-learning", "/compare sarsa q runs=2 episodes=1"),
    *("/save", "/open #lab=x", "/share", "/next", "/answer a", "/answer 2", "/nonsense"),
    *("/mark", "/mark again", "/grade s1 1 0", "/export marks", "/export gradescope"),
    *("/id s1", "/question 2", "/handin", "/handout"),
    *("/work", "/work open my-agent", "/work open q-learning 1", "/work open my-map 1"),
    *(
        "/work rename my-agent mine",
        "/work delete my-map",
        "/work delete q-learning",
        "/share here",
    ),
]
