"""Regenerate screenshots/ from the demo: `make screenshots`."""

import asyncio
import os
import re
import time
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.tui.driver import VIEWS, dashboard, fixed_demo

FOLDER = Path(__file__).parents[2] / "screenshots"
SHOWN = (
    "overview",
    "refused-save",
    "trim",
    "trim-approval",
    "skills",
    "bench-request",
    "merges",
    "inbox",
    "history",
    "audit",
    "activity",
    "profiles",
)
# The frames of the animation: the keys that lead to each, and its caption.
TOUR = (
    ("", "The Overview follows the agent as it works"),
    ("enter", "Enter: make room for the fact that it could not save"),
    ("ctrl+y tab", "It dropped a preference and a rule"),
    ("enter", "Enter: bring it back. Nothing changes until you approve"),
    ("ctrl+y 2 f", "2, then f: the safe cuts, and the next best"),
    ("3 j j", "3: every skill, with its state and LRU rank"),
    ("4 j", "4: skills that do one job, and the merge"),
    ("1 p", "p: where the profiles differ"),
    ("1 ctrl+t", "ctrl+t: the light theme"),
)
SECONDS_A_FRAME = 3.5


@asynccontextmanager
async def demo():
    """With a user of its own, whose choice of theme is nobody's."""
    with TemporaryDirectory() as folder:
        os.environ |= {"HOME": folder, "XDG_CONFIG_HOME": folder, "XDG_CACHE_HOME": folder}
        async with dashboard(fixed_demo(Path(folder, "home")), (120, 34), demo=True) as operator:
            yield operator


async def picture(operator, keys, title=None):
    await operator.press(keys)
    operator.app.clear_notifications()
    await operator.settle()
    svg = operator.app.export_screenshot(title=title, simplify=True)
    svg = re.sub(r"@font-face \{.*?\}|<!--.*?-->", "", svg, flags=re.DOTALL)  # so that the file fetches nothing
    return svg.replace("<svg ", '<svg xml:space="preserve" ', 1)


def animated(frames):
    """Each frame shows in its turn. A viewer that does not animate shows the first."""
    box, whole = re.search(r'viewBox="[^"]*"', frames[0])[0], len(frames) * SECONDS_A_FRAME
    style = (
        f"@keyframes turn {{ 0% {{ visibility: visible }} {100 / len(frames):.3f}%, 100% {{ visibility: hidden }} }}"
        f".frame {{ visibility: hidden; animation: turn {whole}s step-end infinite }}"
    )
    later = (
        f'<g class="frame" style="animation-delay: {n * SECONDS_A_FRAME}s">{frame}</g>'
        for n, frame in enumerate(frames[1:], 1)
    )
    return f'<svg {box} xmlns="http://www.w3.org/2000/svg"><style>{style}</style>{frames[0]}{"".join(later)}</svg>\n'


async def main():
    os.environ["TZ"] = "UTC"
    time.tzset()
    for name in SHOWN:
        async with demo() as operator:
            (FOLDER / f"{name}.svg").write_text(await picture(operator, VIEWS[name]))
    async with demo() as operator:
        (FOLDER / "tour.svg").write_text(animated([await picture(operator, *frame) for frame in TOUR]))


if __name__ == "__main__":
    asyncio.run(main())
