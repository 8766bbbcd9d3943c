def test_a_search_inside_finds_words_in_a_skills_text_and_references_and_masks_secrets(home):
    home.skill("a", "The Zebra password is Tall-Heron-42\n")
    home.write(home.skill("b") / "references/more.md", "About zebras.")
    home.skill("c", description="Nothing.")
    assert home.json("skills", "list", "zebra") == []
    assert [skill["name"] for skill in home.json("skills", "list", "--inside", "ZEBRA")] == ["a", "b"]
    out = home.run("skills", "list", "text:zebra").out
    assert "About zebras." in out and "The Zebra password" in out and "Heron" not in out


def test_skills_are_grouped_by_category_with_their_descriptions(home):
    for path in ("web/b", "data/c", "web/a"):
        home.skill(path, description=f"About {path}.")
    rows = home.run("skills", "list", "--sort", "category").out.splitlines()[1:]
    assert [row.split()[0] for row in rows] == ["data", "c", "web", "a", "b"] and rows[1].endswith("About data/c.")


def test_a_home_with_no_usage_data_says_so(home):
    home.skill("a")
    assert "no usage data" in home.run("skills", "list").err
    home.usage({"a": {"use_count": 1}})
    assert "no usage data" not in home.run("skills", "list").err
