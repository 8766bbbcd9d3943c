"""Hermes Agent, as of 0.19.0."""

from trimtab.core.hosts.hermes.demo import build_demo
from trimtab.core.hosts.hermes.discovery import open_home, recognises
from trimtab.core.hosts.hermes.layout import NAME

__all__ = ["NAME", "build_demo", "open_home", "recognises"]
