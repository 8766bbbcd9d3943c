import re
import shlex

import msgspec
import yaml

from tests import reference
from trimtab.core.domain.settings import Settings

ROOT = reference.PAGE.parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_reference_is_current():
    assert reference.PAGE.read_text() == reference.page(), "run `make docs`"


def test_every_link_leads_to_a_file_and_a_heading():
    dead = []
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text()) if anchor and target.exists() else []
            slugs = [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings]
            if not target.exists() or (anchor and anchor not in slugs):
                dead.append(f"{page.name}: {file}#{anchor}")
    assert dead == []


def test_the_configuration_page_has_every_setting_at_its_default():
    shown = yaml.safe_load(re.search(r"(?s)```yaml\n(.*?)```", (ROOT / "docs/configuration.md").read_text())[1])
    assert shown == msgspec.json.decode(msgspec.json.encode(Settings()))


def test_every_example_in_the_help_is_a_command_that_parses(home, monkeypatch):
    monkeypatch.chdir(home.path)
    given = [example for _, command in reference.commands() for example in reference.examples(command)]
    assert len(given) > 30
    for example in (one for one in given if not one.startswith("--")):
        assert home.run("--read-only", *shlex.split(example)).code != 2, example
