"""One package per kind of agent. Only these know a host's name or file layout."""
