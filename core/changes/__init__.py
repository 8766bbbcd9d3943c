"""The one way to change an agent's files: the gate, a preview, apply and undo."""
