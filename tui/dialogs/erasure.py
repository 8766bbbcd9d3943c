"""Ask before erasing a secret from Trimtab's own copies."""

from trimtab.core.domain.errors import Refused
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.history import forget
from trimtab.core.secrets.own_copies import erase_everywhere, reaches_other_profiles
from trimtab.core.text.words import count
from trimtab.tui.dialogs.choices import Confirm
from trimtab.tui.feed import Feed

_AFTER_A_REDACTION = (
    "Trimtab keeps copies of the files as they were, so that you can undo. Erasing masks the value in those copies for "
    "good, in every profile, and the redaction can then not be undone.\n\nTo do it later, press F on it in History."
)


def erasure_dialog(feed: Feed, snapshot: Snapshot, identity: str) -> Confirm:
    """`identity` is that of a change, or of a removed entry."""
    values = forget.secrets_of(feed.workspace, snapshot, identity)

    def erase() -> None:
        left = erase_everywhere(feed.workspace, values).left
        feed.reload()
        if left:
            raise Refused("\n".join(f"Erased here, but not in the profile {name}. {why}" for name, why in left.items()))

    usual = f"Every copy that Trimtab has is masked for good.\n\n{forget.ELSEWHERE}"
    title = f"Erase {count(forget.number_of(values), 'secret')} from Trimtab's copies?"
    return Confirm(title, _AFTER_A_REDACTION if reaches_other_profiles(values) else usual, "Erase", erase)
