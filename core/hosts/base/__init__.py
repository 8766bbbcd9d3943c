"""The base of a host that has no lifecycle of its own, so that Trimtab keeps one for it."""
