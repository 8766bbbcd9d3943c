"""The table of commands."""

# Each command's module, and its function or group there. Only what is asked for is loaded.
COMMANDS = {
    "status": ("status", "status"),
    "homes": ("homes", "homes"),
    "inbox": ("inbox", "inbox"),
    "show": ("changes", "show_one"),
    "apply": ("inbox", "apply"),
    "reject": ("inbox", "reject"),
    "audit": ("audit", "audit"),
    "scan": ("audit", "scan"),
    "hook": ("audit", "hook"),
    "review": ("review", "review"),
    "watch": ("review", "watch"),
    "history": ("history", "app"),
    "undo": ("changes", "undo"),
    "memory": ("memory", "app"),
    "skills": ("skills", "app"),
    "curator": ("curator", "app"),
}
