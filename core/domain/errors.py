"""Errors meant for the operator: each says what, where and what to do next."""


class TrimtabError(Exception):
    """Something the operator can understand and act on. Never shown as a traceback."""


class Unreadable(TrimtabError):
    """A file that cannot be read or parsed."""

    def __init__(self, path: object, cause: str) -> None:
        super().__init__(f"{path}: {cause}")
        self.path = str(path)
        self.cause = cause


class Refused(TrimtabError):
    """A change that breaks a rule. Nothing was written."""


class Outdated(Refused):
    """A change whose subject is no longer what the operator was shown."""


class Conflict(Refused):
    """An undo that would overwrite a later change."""

    def __init__(self, path: str, current: str, wanted: str) -> None:
        super().__init__(
            f"{path} has changed since, in the same place. Nothing was written.\n"
            f"It now has:\n{current or '(nothing)'}\n"
            f"The undo would put there:\n{wanted or '(nothing)'}"
        )


class OnlyTheAgent(Refused):
    """A change that the host would punish unless the agent made it."""


class ModelFailure(TrimtabError):
    """The model cannot be used, so asking it more is pointless."""


class BadAnswer(ModelFailure):
    """One request came to nothing. Another may not."""


class Busy(Refused):
    """Another process is doing the same job."""
