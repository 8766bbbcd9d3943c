import yaml

ADD = """
from tools.memory_tool import load_on_disk_store
answer(json.loads(memory_tool("add", json.load(sys.stdin), "The staging port is 7001.", store=load_on_disk_store()))["success"])
"""


def test_it_accepts_a_write_that_it_refused_before_and_undo_follows_its_own_edit_of_the_config(home, hermes_on):
    hermes = hermes_on(home)
    home.memory("x" * 2190)
    assert hermes.ask(ADD, "memory") is False
    home.json("memory", "limit", "3000", "--yes")
    assert hermes.ask(ADD, "memory") is True
    hermes.ask(
        "from hermes_cli.config import set_config_value; set_config_value('memory.nudge_interval', '7'); answer(1)"
    )
    home.undo()
    assert yaml.safe_load(home.read("config.yaml"))["memory"] == {"nudge_interval": 7}
    home.memory("x" * 2190)
    assert hermes.ask(ADD, "memory") is False
