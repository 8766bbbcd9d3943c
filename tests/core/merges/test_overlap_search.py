"""The search for overlaps in a large home, which runs in a child process and redoes only what changed."""

import shutil
import sys
from datetime import UTC, datetime

import pytest

from benchmarks.make_home import make_home
from trimtab.core.changes.decisions import Decisions
from trimtab.core.domain.errors import TrimtabError
from trimtab.core.merges import finder, search, search_process
from trimtab.core.merges.finder import OverlapFinder
from trimtab.core.merges.similarity import Similarity
from trimtab.core.text import cache


@pytest.fixture
def large(home, monkeypatch):
    make_home(home.path, 230, 0, datetime.now(UTC))
    monkeypatch.setattr(cache, "_COARSEST_TICK", 0)
    return home


@pytest.fixture
def in_process(monkeypatch):
    """Search here, where the work can be watched, but with the cache as the child has it."""

    def run(skills, at_least, kept, progress):
        return search.Search(skills, at_least, progress).run(kept)

    monkeypatch.setattr(finder, "search", run)


def overlaps(home, cached=True, progress=lambda share: None):
    workspace = home.open()
    found = OverlapFinder(workspace.cache if cached else None, progress).suggested(
        workspace.snapshot().skills, Decisions()
    )
    return [(pair.a.path, pair.b.path, pair.score, pair.reason) for pair in found]


def test_overlaps_are_the_same_from_a_child_process_and_from_the_cache_until_a_skill_changes(large, monkeypatch):
    def pairs(cached=True):
        shares = []
        return [(a, b, round(score, 9), why) for a, b, score, why in overlaps(large, cached, shares.append)], bool(
            shares
        )

    first, worked = pairs()
    assert first and worked and pairs() == (first, False)
    with monkeypatch.context() as patch:
        patch.setattr(search_process, "MANY", 10**6)
        assert pairs(cached=False) == (first, True)
    large.write(f"skills/{first[0][0]}/SKILL.md", "---\nname: other\ndescription: Waters ferns.\n---\nMist them.\n")
    assert first[0][:2] not in [pair[:2] for pair in pairs()[0]]


def test_a_child_that_dies_is_reported(large, monkeypatch):
    skills = large.open().snapshot().skills * 20  # more than a pipe holds
    monkeypatch.setattr(sys, "executable", "/bin/false")
    with pytest.raises(TrimtabError, match="ended early, with status 1"):
        OverlapFinder().suggested(skills, Decisions())


def test_after_each_kind_of_change_little_is_redone_and_the_result_is_that_of_a_full_search(
    large, in_process, monkeypatch
):
    earlier, skills = overlaps(large), large.path / "skills"
    texts = [(skills / pair[0] / "SKILL.md").read_text() for pair in earlier]
    read, compared, profile_of, against_all = [], [], search.profile_of, Similarity.against_all
    monkeypatch.setattr(search, "profile_of", lambda name, *rest: read.append(name) or profile_of(name, *rest))
    monkeypatch.setattr(Similarity, "against_all", lambda self, rows: compared.extend(rows) or against_all(self, rows))
    changes = (
        lambda: large.write(f"skills/{earlier[0][0]}/SKILL.md", texts[0] + "\nMist the ferns.\n"),
        lambda: large.write("skills/copy/SKILL.md", texts[1].replace("name: ", "name: copy-")),
        lambda paired=earlier[2][1]: shutil.rmtree(skills / paired),
        lambda: large.write(
            "skills/caf\udce9/SKILL.md", "---\nname: cafe\ndescription: 煮咖啡\n---\n先磨豆，再加水。\n"
        ),
        lambda: (skills / "copy/SKILL.md").write_bytes(b"\xff"),
    )
    for change in changes:
        change()
        del read[:], compared[:]
        found = overlaps(large)
        assert len(read) <= 6 and len(compared) <= 30
        assert found == overlaps(large, cached=False) != earlier
        earlier = found


def test_two_unchanged_skills_become_a_pair_when_a_third_stops_sharing_their_other_words(large, in_process):
    shared, own = (" ".join(f"{prefix}{n}" for n in range(size)) for prefix, size in (("fern", 40), ("moss", 1500)))
    large.skill("plants", f"{shared} {own}", description="Water ferns.")
    large.skill("ferns", shared, description="Mist fronds.")
    large.skill("lichen", own, description="Scrape stones.")
    assert ("ferns", "plants") not in [pair[:2] for pair in overlaps(large)]
    shutil.rmtree(large.path / "skills/lichen")
    found = overlaps(large)
    assert ("ferns", "plants") in [pair[:2] for pair in found] and found == overlaps(large, cached=False)


def test_no_part_of_a_secret_is_cached_or_given_as_a_reason(large):
    value = "a1b2c3d4e5" * 4
    for name, body in (("ferns", "Mist the fronds daily."), ("fronds", "Daily, give ferns a mist.")):
        large.skill(name, f"{body} Use ghp_{value}.", description=f"Mist ferns with ghp_{value}")
    (reason,) = [why for a, _, _, why in overlaps(large) if a == "ferns"]
    files = {file.name: file.read_bytes() for file in large.open().cache.folder.iterdir()}
    assert "mist" in reason and value not in reason
    assert "terms" in files and value.encode() not in b"".join(files.values())


def test_skills_with_no_words_to_compare_overlap_with_nothing(home):
    for name in ("the", "and"):
        home.skill(name, "The.", description="And.")
    assert overlaps(home) == []
    assert [pair["score"] for pair in home.json("skills", "overlaps", "--limit", "5")] == [0]
