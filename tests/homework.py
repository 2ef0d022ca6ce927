"""An assignment with one question of each kind, and students who work on it."""

import json
from functools import cache

from support import Session, agent_source

BRIDGE = "/map #XXXXX#/aS....b/#XXXXX#/a: end 1/b: end 10/trap: -100/step: 0/slip: 0.2"
STUB = agent_source("pass")
SOLUTION = agent_source(
    """
    secret_future = 0 if done else (max(self.Q[s2]) + min(self.Q[s2])) / 2
    self.Q[s][a] += self.alpha * (r + self.gamma * secret_future - self.Q[s][a])
    """
)
RIGHT = agent_source(
    """
    target = r if done else r + 0.5 * self.gamma * (min(self.Q[s2]) + max(self.Q[s2]))
    self.Q[s][a] = (1 - self.alpha) * self.Q[s][a] + self.alpha * target
    """
)
WRONG = RIGHT.replace("min(", "max(")
TEACHERS = f"""
# A secret remark.
title = "Homework 3"

[[step]]
setup = ["/reset", "/world book"]
vary = {{ gamma = [0.8, 0.85, 0.9, 0.95] }}
text = "What is $V^*$ of the start at γ {{gamma}}?"
answer = "{{best_value}}"
hint = "A secret hint."
points = 2

[[step]]
setup = ["/reset", "{BRIDGE}"]
free = ["slip"]
text = "Change the wind so that the best policy crosses the bridge."
goal = "best_end = G2"
solution = ["/slip 0.001"]
points = 3

[[step]]
text = "Learn from the mean of the best and the worst next move."
stub = '''\n{STUB}'''
solution = '''\n{SOLUTION}'''
points = 10

[[step]]
text = "Why does a large n hurt on the cliff?"
essay = true
points = 5
"""


def opened(text, name="homework.toml", **host):
    lab = Session(**host)
    reply = lab.open(name, text)
    assert reply.ok, reply.text
    return lab


@cache
def handout(text=TEACHERS):
    return opened(text).download("/handout").decode()


def student(id="s1", text=TEACHERS):
    lab = opened(handout(text))
    lab(f"/id {id}")
    return lab


def honest(id="s1"):
    lab = student(id)
    lab(f"/answer {lab('/solve').data['start_value']:.2f}", "/question 2", "/slip 0", "/question 3")
    lab.apply(RIGHT)
    lab("/question 4", "/answer Its returns hold\nmore random moves.")
    return lab


def answers_of(lab):
    return json.loads(lab.download("/handin"))["answers"]
