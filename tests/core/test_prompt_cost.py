"""What every turn pays for."""


def parts(home):
    return {part["part"]: part for part in home.json("status")["prompt"]}


def test_each_part_is_counted_and_the_largest_comes_first(home):
    home.memory("a" * 100, "b" * 50)
    home.write("SOUL.md", "c" * 4000 + "\n")
    home.skill("ferry")
    found, index = parts(home), home.json("status")["index_cost"]
    assert [(name, part["chars"]) for name, part in found.items()] == [
        ("SOUL.md", 4000),
        ("skills index", index),
        ("MEMORY.md", 153),
    ]
    assert found["SOUL.md"]["tokens"] == 1000 and not any(part["cut"] for part in found.values())


def test_chinese_costs_more_tokens_than_as_many_letters(home):
    home.memory("茶" * 100)
    home.memory("t" * 100, file="USER.md")
    assert (parts(home)["MEMORY.md"]["tokens"], parts(home)["USER.md"]["tokens"]) == (75, 25)


def test_what_the_model_does_not_get_is_not_paid_for_and_is_named(home):
    home.write("config.yaml", "context_file_max_chars: 1000\nmemory: {memory_enabled: false}\n")
    home.write("SOUL.md", "A line of the soul.\n" * 200)
    home.memory("A fact.")
    home.skill("ferry", description="Long. " * 20)
    found = parts(home)
    assert found["SOUL.md"]["chars"] <= 1000 and "cut" in found["SOUL.md"]["cut"]
    assert (found["MEMORY.md"]["chars"], found["MEMORY.md"]["cut"]) == (0, "not loaded")
    assert found["skills index"]["cut"] == "1 description cut short"
