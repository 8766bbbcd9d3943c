"""Skills that are nearly the same are found, and merged without losing a line."""

STEPS = "## Steps\n\n1. Stop the writer.\n2. Measure the folder.\n3. Run tar with zstd.\n4. List the archive.\n5. Start the writer.\n"


def test_a_merge_that_omits_a_line_lists_it_and_ours_keeps_it(home, tmp_path):
    extra = "Pass --keep-owner on shared disks."
    home.skill("pack-a", STEPS)
    home.skill("pack-b", f"{STEPS}{extra}\n")
    (tmp_path / "mine.md").write_text(home.read("skills/pack-a/SKILL.md"))
    assert (
        extra in home.json("skills", "merge", "pack-a", "pack-b", "--result", str(tmp_path / "mine.md"))["lost_lines"]
    )
    ours = home.json("skills", "merge", "pack-a", "pack-b", "--ledger", "--yes")
    assert ours["lost_lines"] == []
    assert len(ours["ledger"]) == 10 + 11
    merged = home.read("skills/pack-a/SKILL.md")
    assert merged.count(extra) == merged.count("Run tar with zstd.") == 1


def test_near_copies_group_under_the_used_skill_and_template_siblings_stay_apart(home):
    frame = "## When to use\n\nThe user hands over a CSV file.\n\n## Steps\n\n1. Work on a copy of the file.\n2. Load it with pandas and print the first rows.\n{}\n## Verification\n\nOpen the result and report its path to the user.\n"
    clean = "3. Strip spaces from every cell.\n4. Drop duplicate rows and empty columns.\n5. Convert the encoding to UTF-8.\n6. Normalise dates to ISO format.\n"
    plot = "3. Pick the axes to plot.\n4. Draw the chart with matplotlib.\n5. Label the chart and add a legend.\n6. Save the plot as a PNG image.\n"
    weekly = "## 步骤\n\n1. 读取本周的提交记录和日历。\n2. 按项目归类，写出完成事项。\n3. 列出风险和下周计划。\n4. 保存为草稿，等待确认后发送。\n"
    home.skill("csv-clean", frame.format(clean), "Clean a messy CSV file.")
    home.skill("tidy-csv", frame.format(clean.replace("every cell", "all fields")), "Tidy up CSV exports.")
    home.skill("csv-plot", frame.format(plot), "Plot a chart from a CSV file.")
    home.skill("zhoubao", weekly, "撰写每周工作周报")
    home.skill("weekly-cn", weekly.replace("保存为草稿", "先存成草稿"), "生成本周的周报")
    home.usage({"csv-clean": {"created_by": "agent", "use_count": 12}, "tidy-csv": {"use_count": 0}})
    pairs = {frozenset((pair["a"], pair["b"])) for pair in home.json("skills", "overlaps")}
    assert pairs == {frozenset(("csv-clean", "tidy-csv")), frozenset(("zhoubao", "weekly-cn"))}
    assert "trimtab skills merge csv-clean tidy-csv" in home.run("skills", "overlaps").out
