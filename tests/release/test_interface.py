"""Every command, flag and setting of release 0.1.0 is still there."""

import json

from tests.reference import commands
from tests.release.recording import RECORDED

RELEASED = json.loads((RECORDED / "interface.json").read_text())


def test_every_released_command_still_takes_its_flags():
    offered = {
        f"{path} {flag}".strip()
        for path, command in commands()
        for flag in ("", *(name for option in command.params for name in (*option.opts, *option.secondary_opts)))
    }
    released = {f"{path} {flag}".strip() for path, flags in RELEASED["commands"].items() for flag in ("", *flags)}
    assert released - offered == set()


def test_every_released_setting_is_still_accepted(home):
    home.write("trimtab/config.yaml", json.dumps(RELEASED["settings"] | {"soft_limits": {"memory": 1234}}))
    status = home.json("status")
    assert status["problems"] == []
    assert status["memory"][0]["soft_limit"] == 1234
