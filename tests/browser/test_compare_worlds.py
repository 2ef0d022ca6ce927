import pytest
from playwright.sync_api import expect

from support import Session


@pytest.mark.shared
def test_a_drawn_worlds_parameter_is_swept_as_in_the_terminal(lab):
    commands = "/world testbed", "/compare arms=2,10 runs=6 episodes=30"
    for command in commands:
        lab.run(command)
    native = Session()(*commands)
    assert lab.reply == native.text + native.more_title + native.more
    expect(lab.page.locator("#compare-verdict")).to_contain_text("the worlds differ")
    expect(lab.page.locator("#compare-paths figure")).to_have_count(0)
