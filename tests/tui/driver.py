"""Drive the dashboard as an operator would, and read its screen."""

from contextlib import asynccontextmanager
from datetime import UTC, datetime

from trimtab.core.demo.homes import make_whole_demo
from trimtab.core.workspace import Workspace
from trimtab.tui.app import TrimtabApp

FIXED_NOW = datetime(2026, 6, 15, 12, tzinfo=UTC)
# What the snapshots and screenshots show, and the keys that lead there from the start.
VIEWS = {
    "overview": "1",
    "overview-loss": "tab",
    "refused-save": "enter",
    "profiles": "p",
    "profile-copy": "3 slash p i h o l e enter C enter",
    "other-profile": "right_square_bracket",
    "trim": "2 j j j j",
    "trim-fitted": "2 f s s",
    "trim-clauses": "2 j j j x",
    "trim-notes": "2 f a ctrl+y o j",
    "trim-approval": "2 f a",
    "trim-editor": "2 j j j e",
    "trim-destination": "2 j j j j j j j d",
    "skills": "3 j j",
    "skills-grouped": "3 g",
    "skill-description": "3 j j D",
    "bench": "3 t",
    "bench-request": "3 t slash d i s k space i s space f u l l enter",
    "smaller-index": "3 t t",
    "merges": "4 j",
    "merge-document": "4 r",
    "merge-diff": "4 enter pagedown",
    "merge-ledger": "4 g enter",
    "inbox": "5",
    "history": "6",
    "removed": "6 t",
    "skill-archive": "3 slash w i r e enter a",
    "skill-editor": "3 j j e",
    "next-pass": "3 t t t",
    "next-pass-approval": "3 t t t a",
    "usage-records": "7 t t",
    "past-merges": "4 t",
    "checks": "7 t",
    "inbox-marked": "5 space j j space",
    "inbox-blocked": "5 end a",
    "conversations": "6 t t",
    "audit": "7",
    "activity": "a j j",
    "review": "a r",
    "review-inbox": "a r escape 5 end k",
    "help": "2 question_mark",
}


class Operator:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def screen(self):
        return "\n".join(strip.text.rstrip() for strip in self.app.screen._compositor.render_strips()) + "\n"

    async def settle(self):
        quiet = 0
        while quiet < 2:
            await self.pilot.pause(0.005)
            assert self.app._exception is None, self.app._exception
            approving = self.app.screen is self.app.dashboard and any(w.group == "approve" for w in self.app.workers)
            quiet = 0 if self.app.dashboard.feed.busy or approving else quiet + 1

    async def press(self, keys):
        for key in keys.split():
            await self.pilot.press(key)
            await self.settle()

    async def sees(self, text):
        """Wait for something that the disk brings about."""
        for _ in range(1500):
            if text in self.screen:
                return await self.settle()
            await self.pilot.pause(0.02)
        raise AssertionError(f"{text!r} never appeared in:\n{self.screen}")


@asynccontextmanager
async def dashboard(workspace, size=(120, 40), demo=False):
    async with TrimtabApp(workspace, demo).run_test(size=size, notifications=True) as pilot:
        pilot.app.animation_level = "none"
        operator = Operator(pilot)
        await operator.settle()
        yield operator


def fixed_demo(folder, host=None):
    return Workspace(make_whole_demo(folder, FIXED_NOW, host), clock=lambda: FIXED_NOW, approver="you")
