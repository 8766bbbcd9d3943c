"""Whether it is known that an agent's commands see this machine's files."""

import os
import shutil

import pytest

from tests.hosts import ClaudeCode, Folder, Hermes, OpenClaw
from trimtab.core.workspace import open_workspace

VARIABLES = {Hermes: "HERMES_HOME", OpenClaw: "OPENCLAW_STATE_DIR", ClaudeCode: "CLAUDE_CONFIG_DIR"}


def runs_here(path):
    return open_workspace(path).snapshot().runs_here


@pytest.mark.parametrize("kind", VARIABLES)
def test_a_home_runs_here_in_its_usual_place_or_where_the_hosts_variable_says(kind, tmp_path, monkeypatch):
    home = kind(tmp_path / "user")
    copy = shutil.copytree(home.path, tmp_path / "copy" / home.path.name)
    assert runs_here(home.path)
    assert not runs_here(copy)
    monkeypatch.setenv(VARIABLES[kind], str(copy))
    assert runs_here(copy)


@pytest.mark.parametrize("kind", VARIABLES)
def test_another_users_home_does_not(kind, tmp_path, monkeypatch):
    home = kind(tmp_path / "user")
    monkeypatch.setattr(os, "geteuid", lambda: home.path.stat().st_uid + 1)
    assert not runs_here(home.path)


def test_a_hermes_profile_runs_where_its_root_does(tmp_path):
    profile = Hermes(tmp_path / "user").write("profiles/work/home/.profile", "").parents[1]
    assert runs_here(profile)


@pytest.mark.parametrize(
    ("kind", "path", "text"),
    [
        (Hermes, "config.yaml", "terminal: {backend: ssh}"),
        (Hermes, "config.yaml", "terminal: {env_type: docker}"),
        (Hermes, "config.yaml", "terminal: {home_mode: profile}"),
        (Hermes, "config.yaml", "terminal: [broken"),
        (Hermes, ".env", "TERMINAL_ENV=modal"),
        (Hermes, ".install_method", "docker\n"),
        (Hermes, "home/.bashrc", ""),
        (Hermes, "skills/.curator_state", '{"last_report_path": "/opt/data/logs/curator/1"}'),
        (Hermes, "memories/MEMORY.md", "Scripts are in /opt/data/scripts."),
        (OpenClaw, "openclaw.json", "{agents: {defaults: {sandbox: {mode: 'non-main'}}}}"),
        (OpenClaw, "openclaw.json", "{tools: {exec: {host: 'node'}}}"),
        (OpenClaw, "openclaw.json", "{gateway: {mode: 'remote'}}"),
        (OpenClaw, "openclaw.json", "{skills: {load: {extraDirs: ['/home/node/skills']}}}"),
        (ClaudeCode, "settings.json", '{"sandbox": {"enabled": true}}'),
        (ClaudeCode, "../shop/.devcontainer/devcontainer.json", "{}"),
        (Folder, "README.md", "A folder has no agent."),
    ],
)
def test_a_sandbox_or_a_sign_of_a_container_leaves_it_unknown(kind, path, text, tmp_path):
    home = kind(tmp_path / "user")
    home.write(path, text)
    assert not runs_here(home.path)
