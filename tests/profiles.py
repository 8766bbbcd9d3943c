"""Profiles beside a Hermes home."""

from tests.homes import Home


def beside(home, *names):
    return [Home(home.path / "profiles" / name) for name in names]


def own_tree(home):
    """The agent's files in this profile alone."""
    return {path: found for path, found in home.tree().items() if not path.startswith("profiles")}
