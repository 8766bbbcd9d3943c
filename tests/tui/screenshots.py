"""Regenerate screenshots/ from the demo: `make screenshots`."""

import asyncio
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.tui.driver import VIEWS, dashboard, fixed_demo

FOLDER = Path(__file__).parents[2] / "screenshots"
SHOWN = (
    "overview",
    "trim",
    "trim-approval",
    "skills",
    "bench-request",
    "merges",
    "merge-diff",
    "inbox",
    "history",
    "audit",
    "activity",
    "curator",
    "past-merges",
)


async def main():
    FOLDER.mkdir(exist_ok=True)
    for name in SHOWN:
        with TemporaryDirectory() as folder:
            async with dashboard(fixed_demo(Path(folder)), (120, 34), demo=True) as operator:
                await operator.press(VIEWS[name])
                svg = operator.app.export_screenshot(simplify=True)
        svg = re.sub(r"@font-face \{.*?\}", "", svg, flags=re.DOTALL)  # so that the file fetches nothing
        (FOLDER / f"{name}.svg").write_text(svg.replace("<svg ", '<svg xml:space="preserve" ', 1))


if __name__ == "__main__":
    asyncio.run(main())
