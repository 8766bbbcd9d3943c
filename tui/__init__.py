"""The dashboard: show, take keys, and call the core off the interface thread."""
