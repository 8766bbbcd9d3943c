"""A skill that the agent merged into an unrelated one can be found and recovered."""


def test_a_skill_absorbed_into_an_unrelated_one_is_reported_with_its_copy(home):
    home.skill("image-resize", "Resize with `convert -resize 50%`.\n", "Resize images.")
    home.write(
        "logs/curator/20260101-000000/run.json", '{"consolidated": [{"name": "invoice-steps", "into": "image-resize"}]}'
    )
    assert "no copy is left" in home.run("curator", "audit").out
    home.skill(".archive/invoice-steps", "1. Number the invoice.\n2. Add the VAT.\n", "Write an invoice.")
    (found,) = home.json("curator", "audit")
    assert (found["percent"], found["copy"], len(found["missing_lines"])) == (0, ".archive/invoice-steps", 2)
    home.json("curator", "recover", "invoice-steps", "--yes")
    assert set(home.skills()) == {"image-resize", "invoice-steps"} and home.json("skills", "overlaps") == []
