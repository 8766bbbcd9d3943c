"""A home on which one change is tried many times."""

import itertools
import os
import random
import shutil

from tests.faults.injection import FINISHED, last_file_change, run_with
from tests.faults.soak import SOAK
from trimtab.cli import approval
from trimtab.core.domain.change import Outcome

STRIDE = 1 if SOAK else 37


class Trial:
    """A home that can be put back to how it was, with the clock stopped so that each run writes the same bytes."""

    def __init__(self, home, tmp_path, monkeypatch):
        self.home, self._folder, self._now, self._monkeypatch = home, tmp_path, None, monkeypatch
        monkeypatch.setattr(os, "fsync", lambda _: None)  # a real one would only be slow

    def open(self):
        workspace = self.home.open()
        self._now = self._now or workspace.clock()
        workspace.clock = lambda: self._now
        return workspace

    def proposal_of(self, command):
        """What the command would apply."""
        if not isinstance(command, str):
            return command
        caught = []
        with self._monkeypatch.context() as patch:
            patch.setattr(approval.Offer, "_apply", lambda offer, now=False: caught.append(offer._proposal))
            self.home.run(*command.split())
        return caught[0]

    def tree(self):
        """For a host with no curator of its own, pins and states are in Trimtab's folder, so that file counts too."""
        records = self.home.user.glob("**/trimtab/**/skills.json")
        return self.home.tree() | {str(file.relative_to(self.home.user)): file.read_bytes() for file in records}

    def save(self, name):
        shutil.rmtree(self._folder / name, ignore_errors=True)
        shutil.copytree(self.home.user, self._folder / name, symlinks=True)
        return self.tree()

    def load(self, name):
        shutil.rmtree(self.home.user)
        shutil.copytree(self._folder / name, self.home.user, symlinks=True)

    def settled(self):
        """The files after the next command, and whether the latest change is in effect."""
        workspace = self.open()
        workspace.recover()
        history = workspace.history()
        assert workspace.problems(workspace.snapshot(), history) in ([], self.known_problems)
        return self.tree(), {change.id for change in history.changes if change.outcome is Outcome.APPLIED}

    def without_lock_folders(self, tree, expected):
        """Recovery takes the agent's lock in a folder that the change made, and a lock file is never deleted."""
        extra = (self.home.user / path for path in tree.keys() - expected.keys())
        kept = [
            folder for folder in extra if folder.is_dir() and {file.suffix for file in folder.iterdir()} == {".lock"}
        ]
        return {path: entry for path, entry in tree.items() if self.home.user / path not in kept}

    def steps(self, name, fault, work, seed):
        """Yield after each run that met its fault.

        A stride can step over a small change, so the change's last write to a file is always among those tried.
        """
        self.load(name)
        last_change = last_file_change(work)
        self.load(name)
        assert run_with(fault, last_change, work) != FINISHED
        yield last_change
        for step in itertools.count(random.Random(seed).randint(1, STRIDE), STRIDE):
            if step == last_change:
                continue
            self.load(name)
            if run_with(fault, step, work) == FINISHED:
                return
            yield step
