"""A home at a glance."""

import shlex

from rich.console import RenderableType
from rich.text import Text

from trimtab.core.domain.memory import Pressure
from trimtab.core.homes import HomeSummary
from trimtab.render.capacity import reading
from trimtab.render.text import facts, line, safe

_LISTED = 12


def cells(home: HomeSummary) -> list[Text]:
    """A mark if something is urgent, the host, the profile, the fullest file, the skills and the first concern."""
    file, (first, *rest) = home.fullest, home.needs or (None,)
    return [
        safe("!" if first and first.urgent else "", "bad"),
        safe(home.known.address.host, "muted"),
        line(home.known.address.profile, "strong"),
        safe(f"{file.percent}%", "bad" if file.pressure is Pressure.HARD else "") if file else safe("–", "muted"),
        safe(f"{home.skills['active'] + home.skills['stale']:,}" if home.skills else "–"),
        safe(f"{len(home.shared):,}" if home.shared else ""),
        line(first.text) + safe(f" (+{len(rest)})" if rest else "", "muted") if first else safe("nothing", "muted"),
    ]


def options(home: HomeSummary) -> list[str]:
    """The global options that open it."""
    address = home.known.address
    profile = [f"--profile={address.choice}"] if address.choice else []
    return ["--host", address.host, "--home", str(address.home), *profile]


def detail(home: HomeSummary) -> RenderableType:
    concerns = [
        ("Needs you" if n == 0 else "", safe(each.text, "bad" if each.urgent else ""))
        for n, each in enumerate(home.needs[:_LISTED])
    ]
    return facts(
        *concerns,
        *(
            (file.name, reading(file) + ("" if file.enabled else ", not loaded"))
            for file in home.memory
            if file.chars is not None
        ),
        ("Shared", ", ".join(home.shared) or None),
        ("Open with", safe(shlex.join(["trimtab", *options(home)]), "muted")),
    )
