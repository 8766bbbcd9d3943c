"""Textual finds a handler by its name alone, so a misnamed one is never called, and nothing says so."""

import importlib
import pkgutil

from textual.message import Message
from textual.message_pump import MessagePump

import trimtab.tui


def descendants(kind):
    return {kind}.union(*map(descendants, kind.__subclasses__()))


def test_every_handler_is_named_for_a_message_that_exists():
    for module in pkgutil.walk_packages(trimtab.tui.__path__, "trimtab.tui."):
        importlib.import_module(module.name)
    known = {getattr(message, "handler_name", None) for message in descendants(Message)}
    ours = [kind for kind in descendants(MessagePump) if kind.__module__.startswith("trimtab.")]
    handlers = {(kind.__name__, name) for kind in ours for name in vars(kind) if name.startswith("on_")}
    assert handlers and [(owner, name) for owner, name in handlers if name not in known] == []
