"""Dialogs, each of which returns its answer."""
