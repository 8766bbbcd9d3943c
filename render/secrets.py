"""The secrets of a home."""

from collections.abc import Callable, Sequence
from itertools import groupby

from rich.console import RenderableType
from rich.text import Text

from trimtab.core.secrets.inventory import KnownSecret
from trimtab.render.text import Hanging, line, safe


def secrets_view(secrets: Sequence[KnownSecret], spelled: Callable[[str], str]) -> RenderableType:
    """Each file is named once, with its lines."""
    rows = []
    for secret in secrets:
        mention = secret.mention
        kind = safe(mention.kind, "bad") if mention.sure else safe(f"{mention.kind}, or an example", "warn")
        rows.append((safe(secret.id, "strong"), kind + Text("  ") + line(mention.text, "muted")))
        for path, places in groupby(secret.places, lambda place: place.path):
            rows.append((Text(), line(f"{spelled(path)}:{','.join(str(place.line) for place in places)}")))
    return Hanging(rows)
