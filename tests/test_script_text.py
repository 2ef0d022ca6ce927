import pytest

from qlab.wire.scripts import script_in


@pytest.mark.parametrize(
    ("text", "commands"),
    [
        ("\ufeff# mine\r\n/step\r\n\r\n#two\r /policy ", ["/step", "/policy"]),
        ("```\n/map S.G\n```", ["/map S.G"]),
        ("/map S.G\n#.#", []),
        ("/map\n# S G #\n# # # #", []),
        ("###\n#S#", []),
    ],
)
def test_a_script_is_told_from_a_map(text, commands):
    assert script_in(text) == commands
