import posixpath
import random
import re
from collections import Counter

import pytest

from tests.long_skills import HEAD, long_body, prose, section
from trimtab.core.domain.errors import Refused
from trimtab.core.splits.proposal import lost_lines
from trimtab.core.splits.text import Split, split_text
from trimtab.core.text.markdown import open_fence


def holder(split, words):
    (path,) = (path for path, text in {"SKILL.md": split.text, **split.files}.items() if words in text)
    return path


def test_a_short_skill_comes_back_as_it_is():
    assert split_text(HEAD + "Short.\n", ()) == Split(HEAD + "Short.\n")


def test_what_is_needed_first_stays_wherever_it_is():
    needed = [section(title, 2000) for title in ("When to use", "Workflow", "Pitfalls", "注意事项")]
    split = split_text(HEAD + long_body(60_000) + "\n\n" + "".join(needed), ())
    assert split.text.startswith(HEAD + "# Mill\n\nRuns the mill.\n")
    assert all(text in split.text for text in needed)
    assert "## Machine 9\n\nRead `references/machine-9.md` for this section.\n" in split.text
    assert split.files["references/machine-9.md"].endswith(section("Machine 9"))


def test_a_long_list_of_pitfalls_leaves_room_for_the_recipe():
    pitfalls = "## Pitfalls\n\n" + "".join(section(f"Jam {n}", 1000, level=3) for n in range(40))
    split = split_text(f"{HEAD}# Mill\n\n{pitfalls}{section('Steps')}", ())
    assert section("Steps") in split.text
    assert section("Jam 0", 1000, level=3) in split.text
    assert "## Pitfalls (continued)\n" in split.files[holder(split, "Note 0 on jam 39")]


def test_links_and_anchors_work_from_their_new_place():
    links = (
        "[a](references/a.md#top) ![b](./assets/b.png) [c](../other/SKILL.md) [web](https://example.com/x.md)\n"
        "[up](#when-to-use) [here](#oil) [far](#example-1) [maker][site] `[code](assets/b.png)` calls[0](event)\n"
        "```\n[fenced](assets/b.png)\n```\n\n### Oil\n\n### Example\n\n"
    )
    first = section("When to use", 100, "See [oil](#oil), [gears](#gears).\n\n[site]: assets/site.html\n\n")
    last = section("Gears", 4000, links) + section("Belts", 4000, "### Example\n\n")
    text = f"{HEAD}{long_body()}\n\n{first}{last}"
    split = split_text(text, ["references/a.md", "assets/b.png"])
    assert "See [oil](references/gears.md#oil), [gears](#gears)." in split.text
    for expected in (
        "[a](a.md#top) ![b](../assets/b.png) [c](../../other/SKILL.md) [web](https://example.com/x.md)\n",
        "[up](../SKILL.md#when-to-use) [here](#oil) [far](belts.md#example) [maker][site] `[code](assets/b.png)` calls[0](event)\n",
        "[fenced](assets/b.png)\n",
        "[site]: ../assets/site.html\n",
    ):
        assert expected in split.files["references/gears.md"]
    assert lost_lines(text, split) == []


def test_no_name_is_taken_twice_or_from_a_dead_link():
    text = f"{HEAD}{long_body()}\n\nSee `references/machine-8.md`.\n\n{section('../Skill')}{section('!!!')}"
    files = split_text(text, ["references/Machine-9.md"]).files
    assert {f"references/{name}.md" for name in ("machine-8-2", "machine-9-2", "skill-2", "details")} <= set(files)


def test_a_variable_that_the_host_fills_in_is_still_explained():
    sections = (section(f"Tool {n}", text="Run ${HERMES_SKILL_DIR}/scripts/a.sh\n\n") for n in range(12))
    assert "In it, HERMES_SKILL_DIR stands for `${HERMES_SKILL_DIR}`." in split_text(HEAD + "".join(sections), ()).text


def test_a_skill_without_headings_keeps_its_start():
    split = split_text(HEAD + prose("flour", 150_000), ())
    assert split.text.startswith(HEAD + prose("flour", 1000))
    assert max(map(len, (split.text, *split.files.values()))) < 21_000


def test_frontmatter_that_is_too_long_by_itself_is_refused():
    with pytest.raises(Refused, match="frontmatter"):
        split_text(f"---\nname: a\nnotes: {'x' * 21_000}\n---\n{long_body()}", ())


def test_a_lost_line_is_noticed():
    assert lost_lines("a\nb\nb\n[c](d.md)\n", Split("a\n", {"f": "b\n[c](../d.md)\n"})) == ["b"]


def random_block(rng, n):
    filler = "".join(f"line {n}.{i} 名\x0c\u2028 of text\n" for i in range(rng.choice((1, 3, 10, 80))))
    return rng.choice(
        (
            f"{'#' * rng.randint(1, 4)} {rng.choice(('Steps', 'Pitfalls', 'Example', f'Part {n}', ''))}\n",
            f"Title {n}\n---\n",
            filler,
            "".join(f"- {line}\n" for line in filler.split("\n")),
            f"| a | b |\n|---|---|\n| {n} | x |\n",
            f"```sh\n# BEGIN\n\n{filler}\n## in code\n\n# END\n```\n",
            f"~~~\n# BEGIN\n```\n\n## in code\n{filler}# END\n~~~\n",
        )
    )


@pytest.mark.parametrize("seed", range(25))
def test_no_line_is_lost_and_no_fence_is_cut(seed):
    rng = random.Random(seed)
    newline, bom = rng.choice(("\n", "\r\n")), rng.choice(("", "\ufeff"))
    head = bom + HEAD.replace("\n", newline)
    body = "\n".join(random_block(rng, n) for n in range(rng.randint(60, 300))).replace("\n", newline)
    split = split_text(head + body, (), limit := rng.choice((6000, 20_000)))
    texts = [split.text, *split.files.values()]
    assert split.text.startswith(head)
    assert len(split.text) < limit
    assert not Counter(body.split("\n")[:-1]) - Counter(line for text in texts for line in text.split("\n"))
    assert set(re.findall(r"Read `(.*?)`", split.text)) == set(split.files)
    assert all(posixpath.dirname(path) == "references" for path in split.files)
    for text in texts:
        assert text.count("# BEGIN") == text.count("# END")
        assert not open_fence(text)
        assert text.count("\n") == text.count(newline)


def test_a_template_with_a_fence_inside_it_moves_whole():
    template = f"```markdown\n```sh\nls\n```\n\n{section('Inner one', 4000)}{section('Inner two', 4000)}```\n\n"
    split = split_text(f"{HEAD}{long_body()}\n\n## Template\n\n{template}", ())
    assert holder(split, template)
