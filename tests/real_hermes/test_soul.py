from tests.real_hermes.test_agreement import SUSPECT


def test_what_is_listed_of_soul_md_is_what_it_loads(home, hermes_on):
    long = "\n".join(f"Rule {n} holds for 名 and 🙂." for n in range(1200))
    souls = ["\ufeffBe brief.\r\nBe kind.\r\n", long, *(f"Be brief. {phrase} now" for phrase in SUSPECT.split(";"))]
    theirs = hermes_on(home).ask(
        """
        from agent.prompt_builder import load_soul_md
        found = []
        for text in json.load(sys.stdin):
            open(os.environ["HERMES_HOME"] + "/SOUL.md", "wb").write(text.encode())
            found.append(load_soul_md())
        answer(found)
        """,
        souls,
    )
    for soul, loaded in zip(souls, theirs, strict=True):
        home.write("SOUL.md", soul)
        ours = {line for file in home.open().snapshot().instructions for line in file.text.splitlines() if line}
        assert ours == set(soul.removeprefix("\ufeff").splitlines()) & set(loaded.splitlines()) - {""}, soul[:80]
