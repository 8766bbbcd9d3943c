"""Trimtab's two themes: deep water, and a chart on paper."""

from textual.theme import Theme


def _theme(name: str, dark: bool, background: str, panel: str, text: str, tones: dict[str, str]) -> Theme:
    """Textual would lighten or darken each tone for text. These are chosen to be read as they are."""
    return Theme(
        name,
        primary=tones["primary"],
        secondary=tones["primary"],
        accent=tones["warning"],
        success=tones["success"],
        warning=tones["warning"],
        error=tones["error"],
        foreground=text,
        background=background,
        surface=panel,
        panel=panel,
        dark=dark,
        variables={f"text-{tone}": colour for tone, colour in tones.items()},
    )


DARK = _theme(
    "trimtab-dark",
    dark=True,
    background="#0d1720",
    panel="#182836",
    text="#dbe5ec",
    tones={"primary": "#4cc9d0", "success": "#8fd694", "warning": "#f0bd5b", "error": "#ff8a7e"},
)
LIGHT = _theme(
    "trimtab-light",
    dark=False,
    background="#faf7ef",
    panel="#ebe4d3",
    text="#1c2833",
    tones={"primary": "#08636e", "success": "#19622f", "warning": "#7d4e00", "error": "#ad2218"},
)
