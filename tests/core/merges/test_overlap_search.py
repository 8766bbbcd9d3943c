"""The search for overlaps in a large home."""

import sys
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from benchmarks.make_home import make_home
from trimtab.core.changes.decisions import Decisions
from trimtab.core.domain.errors import TrimtabError
from trimtab.core.merges import scores
from trimtab.core.merges.finder import OverlapFinder
from trimtab.core.text import cache


@pytest.fixture
def large(home, monkeypatch):
    make_home(home.path, 230, 0, datetime.now(UTC))
    monkeypatch.setattr(cache, "_COARSEST_TICK", 0)
    return home


def test_overlaps_are_the_same_from_a_child_process_and_from_the_cache_until_a_skill_changes(large, monkeypatch):
    def pairs(kept=True):
        workspace, shares = large.open(), []
        found = OverlapFinder(workspace.cache if kept else None, shares.append).suggested(
            workspace.snapshot().skills, Decisions()
        )
        return [(pair.a.path, pair.b.path, round(pair.score, 9), pair.reason) for pair in found], bool(shares)

    first, worked = pairs()
    assert first and worked and pairs() == (first, False)
    with monkeypatch.context() as patch:
        patch.setattr(scores, "MANY", 10**6)
        assert pairs(kept=False) == (first, True)
    large.write(f"skills/{first[0][0]}/SKILL.md", "---\nname: other\ndescription: Waters ferns.\n---\nMist them.\n")
    assert first[0] not in pairs()[0]


def test_a_child_that_dies_is_reported(large, monkeypatch):
    monkeypatch.setattr(sys, "executable", "/bin/false")
    with pytest.raises(TrimtabError, match="ended early, with status 1"):
        scores.scored([replace(one) for one in large.open().snapshot().skills * 20], 0, print)
