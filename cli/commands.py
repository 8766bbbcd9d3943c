"""The table of commands. Each is a function in a module of this package, which is loaded only when it is used."""

COMMANDS: dict[str, str | dict[str, str]] = {
    "status": "status.status",
    "homes": "homes.homes",
    "inbox": "inbox.inbox",
    "show": "changes.show_change",
    "apply": "inbox.apply",
    "reject": "inbox.reject",
    "audit": "audit.audit",
    "scan": "audit.scan",
    "hook": "audit.hook",
    "review": "review.review",
    "watch": "review.watch",
    "history": {"forget": "history.forget", "conversation": "history.conversation"},
    "undo": "changes.undo",
    "memory": {
        "show": "memory.show_memory",
        "trim": "trim.trim",
        **{name: f"memory.{name}" for name in ("removed", "restore")},
        **{name: f"entries.{name}" for name in ("route", "add", "replace", "remove", "guidance")},
        "limit": "memory.limit",
    },
    "skills": {
        "list": "skills.list_skills",
        "show": "skills.show_skill",
        "try": "bench.try_requests",
        "describe": "bench.describe",
        **{name: f"merges.{name}" for name in ("overlaps", "distinct", "merge", "drift")},
        **{name: f"skill_edits.{name}" for name in ("create", "edit", "patch", "delete", "check")},
        **{name: f"manifest.{name}" for name in ("lock", "verify")},
    },
    "curator": {  # with the verbs and flags of `hermes curator`
        "status": "curator.reports.status",
        **{name: f"curator.passes.{name}" for name in ("run", "pause", "resume")},
        **{name: f"curator.lifecycle.{name}" for name in ("pin", "unpin", "adopt", "archive", "restore", "prune")},
        "rollback": "curator.passes.rollback",
        "usage": "curator.reports.usage",
        "list-archived": "curator.reports.list_archived",
        "list-unmanaged": "curator.reports.list_unmanaged",
        **{name: f"curator.repairs.{name}" for name in ("repair", "audit", "recover")},
        **dict.fromkeys(("backup", "ledger", "purge"), "curator.passes.elsewhere"),
    },
}
GROUP_HELP = {  # `history` is a command itself
    "memory": "See, trim and add to MEMORY.md and USER.md.",
    "skills": "List, check, edit and merge skills.",
    "curator": "Age, pin, archive and restore skills.",
}
