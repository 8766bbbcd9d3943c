"""Invented skills that are too long."""

HEAD = "---\nname: long\ndescription: Runs the mill.   # as written\n---\n"


def prose(topic, chars):
    lines = (f"Note {n} on {topic} says to turn the wheel by {n} notches.\n\n" for n in range(chars))
    text = ""
    while len(text) < chars:
        text += next(lines)
    return text


def section(title, chars=3000, text="", level=2):
    return f"{'#' * level} {title}\n\n{text}{prose(title.lower(), chars)}"


def long_body(chars=30_000):
    sections = (section(f"Machine {n}") for n in range(chars // 3000 + 1))
    return "# Mill\n\nRuns the mill.\n\n" + "".join(sections)[:chars]
