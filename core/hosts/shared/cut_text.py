"""What a model gets of a file whose middle its host leaves out."""


def whole_lines(text: str, head_end: int, tail_start: int) -> str:
    """The lines that lie wholly before `head_end` or after `tail_start`. Half a sentence can say the opposite."""
    head = text[: head_end + 1].rpartition("\n")[0]
    tail = text[max(tail_start - 1, 0) :].partition("\n")[2]
    return f"{head}\n\n{tail}".strip()
