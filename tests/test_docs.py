import re
import shlex

import msgspec
import yaml

from tests import reference
from trimtab.core.domain.settings import Settings

README = reference.ROOT / "README.md"
PAGES = [README, *sorted((reference.ROOT / "docs").rglob("*.md"))]


def test_the_generated_tables_are_current():
    stale = [page.name for page in reference.PAGES if page.read_text() != reference.refreshed(page.read_text())]
    assert stale == [], "run `make docs`"


def test_every_generated_table_is_on_one_page():
    placed = [name for page in reference.PAGES for name in reference.BLOCK.findall(page.read_text())]
    assert sorted(placed) == sorted(reference.TABLES)


def test_every_link_leads_to_a_file_and_a_heading():
    dead = []
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text()) if anchor and target.exists() else []
            slugs = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
            if not target.exists() or (anchor and anchor not in slugs):
                dead.append(f"{page.name}: {file}#{anchor}")
    assert dead == []


def test_the_readme_links_to_every_page():
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(reference.ROOT)})" not in README.read_text()] == []


def test_every_setting_has_an_explanation():
    assert sorted(reference.SETTINGS) == sorted(name for name, _ in reference.defaults())


def test_every_yaml_example_is_a_valid_config():
    given = [block for page in PAGES for block in re.findall(r"(?s)```yaml\n(.*?)```", page.read_text())]
    assert given
    for block in given:
        msgspec.convert(yaml.safe_load(block), Settings)


def test_every_command_in_the_manual_exists_and_takes_its_options():
    known = dict(reference.commands())
    given = [
        line
        for page in PAGES
        for line in re.findall(r"(?m)(?:^|`)(trimtab [^`#\n]*)", reference.BLOCK.sub("", page.read_text()))
    ]
    assert len(given) > 30
    for line in given:
        words = shlex.split(re.sub(r" --(?:home|host|profile) \S+| --(?:demo|read-only)\b", "", line))
        path = max((path for path in known if words[: len(path.split())] == path.split()), key=len)
        command, rest = known[path], words[len(path.split()) :]
        options = {name for param in command.params for name in (*param.opts, *param.secondary_opts)}
        assert {word for word in rest if word.startswith("--")} <= {*options, "--help"}, line
        assert not (hasattr(command, "commands") and rest and rest[0][0].islower()), line


def test_every_example_in_the_help_is_a_command_that_parses(home, monkeypatch):
    monkeypatch.chdir(home.path)
    given = [example for _, command in reference.commands() for example in reference.examples(command)]
    assert len(given) > 30
    for example in (one for one in given if not one.startswith("--")):
        assert home.run("--read-only", *shlex.split(example)).code != 2, example
