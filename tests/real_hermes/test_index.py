import json


def test_hermes_lists_a_new_description_and_a_reworded_merge_as_the_bench_words_them(home, hermes_on, tmp_path):
    home.skill("shop/export", "Run `export.sh`.\n", "Everything that we know about the way in which invoices leave.")
    home.skill("shop/dump", "Dump on port 2222.\n", "Dump it.")
    home.skill("dump-again", "Keep 14 copies.\n", "Dump it again.")
    hermes = hermes_on(home)
    home.json("skills", "describe", "export", "--text", 'Export "invoices": 发票', "--yes")
    answer = {"same_job": True, "reason": "", "description": "Dump and keep", "body": "Dump on 2222, keep 14 copies."}
    (reply := tmp_path / "reply.json").write_text(json.dumps(answer))
    change = home.json("skills", "merge", "dump", "dump-again", "--answer", str(reply), "--yes")
    theirs = hermes.ask(
        """
        from agent.prompt_builder import build_skills_system_prompt
        from tools.skills_tool import skill_view
        answer([build_skills_system_prompt(), *(json.loads(skill_view(name))["content"] for name in ("export", "dump"))])
        """
    )
    index, export, dump = theirs
    workspace = home.open()
    ours = workspace.host.index_text(workspace.snapshot().listed, workspace.snapshot())
    assert ours == '  shop:\n    - dump: Dump and keep\n    - export: Export "invoices": 发票\n' and ours in index
    assert len(index) == change["index_after"]
    assert "the way in which invoices leave." in export and "keep 14 copies" in dump
