"""Whether an OpenClaw agent runs its commands on this machine, from this state folder."""

from collections.abc import Sequence

from trimtab.core.domain.memory import MemoryFile
from trimtab.core.hosts.openclaw.agents import Agent, agent_setting
from trimtab.core.hosts.openclaw.config import OpenClawConfig
from trimtab.core.hosts.openclaw.discovery import usual_states
from trimtab.core.hosts.shared.address import is_in_place

_IMAGE_HOME = "/home/node/"  # the user's folder in OpenClaw's Docker image


def runs_here(agent: Agent, config: OpenClawConfig, memory: Sequence[MemoryFile]) -> bool:
    """A sandbox for only some conversations is enough to make it unknown."""
    if agent.state is None or config.fault or not is_in_place(agent.state, usual_states()):
        return False
    command_host = agent_setting(agent, config, "tools.exec.host") or config.at("tools.exec.host")
    return (
        agent.workspace.is_dir()
        and agent_setting(agent, config, "sandbox.mode") in (None, "off")
        and command_host in (None, "auto", "gateway")
        and config.at("gateway.mode") != "remote"
        and not any(_IMAGE_HOME in text for text in (str(config.fields), *(file.source for file in memory)))
    )
