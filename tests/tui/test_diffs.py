import io

from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.console import Console

from trimtab.render.diffs import TextDiff

line = st.lists(st.sampled_from(["中文", "。", "\u3000", "\xa0", " ", "ab", "x" * 30]), min_size=1, max_size=90).map(
    "".join
)


@given(line, line)
def test_side_by_side_keeps_its_divider_straight_and_loses_no_text(before, after):
    console = Console(width=100, file=io.StringIO())
    console.print(TextDiff(f"a{before}\n", f"b{after}\n"))
    rows = [row.split("│") for row in console.file.getvalue().splitlines()]
    assert {cell_len(left) for left, _ in rows} == {49}
    for side, text in enumerate((f"a{before}", f"b{after}")):
        assert "".join("".join(row[side][4:] for row in rows).split()) == "".join(text.split())
