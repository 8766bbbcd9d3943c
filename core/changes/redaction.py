"""Stage the replacing of a secret with the name of a variable."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from msgspec.structs import replace

from trimtab.core.changes.differences import Difference
from trimtab.core.domain.errors import Outdated, Refused
from trimtab.core.domain.intents import RedactSecret
from trimtab.core.domain.memory import Resize
from trimtab.core.domain.skills import Origin
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.hosts.capabilities import MirrorsMemory
from trimtab.core.hosts.protocol import Host
from trimtab.core.journal.draft import Content, Draft
from trimtab.core.safety.occurrences import occurrences, replaced, values_in, without_repeats
from trimtab.core.safety.quoting import Language
from trimtab.core.safety.secrets import secret_id
from trimtab.core.safety.variables import language_of, with_variable
from trimtab.core.text.files import digest


def as_text(data: bytes) -> str:
    """Any bytes, so that a file which is not UTF-8 is written back as it was."""
    return data.decode(errors="surrogateescape")


def spellings_of(secret: str, texts: Iterable[str]) -> set[str]:
    return {value for value in values_in(texts) if secret_id(value) == secret}


def lines_digest(texts: Mapping[str, str], spellings: Collection[str]) -> str:
    """Of the lines that hold the secret, in these files. What else changes in them does not outdate a redaction."""
    lines = [
        (path, text[text.rfind("\n", 0, start) + 1 : end] + text[end:].partition("\n")[0])
        for path, text in sorted(texts.items())
        for start, end in occurrences(text, spellings)
    ]
    return digest(ascii(lines).encode())


def out_of_reach(host: Host, snapshot: Snapshot, path: str) -> str | None:
    """Why a secret may not be taken out of this file. A pin, or being bundled, is no reason to keep one."""
    file = host.places.locate(path) if not path.startswith("/") else host.home / path
    if any(path == memory.path for memory in snapshot.memory):
        return None
    foreign = (skill for skill in snapshot.skills if skill.origin in (Origin.LINKED, Origin.EXTERNAL))
    if path.startswith("/") or any(file.is_relative_to(skill.folder) for skill in foreign):
        return "its skill is not this home's own"
    if file.name.startswith(".env"):
        return "that is where a script gets its variables"
    return "it is a link" if file.is_symlink() else None


def stage_redactions(host: Host, intents: Sequence[RedactSecret], snapshot: Snapshot, draft: Draft) -> list[str]:
    notes = []
    for intent in intents:
        for path in intent.files:
            if why := out_of_reach(host, snapshot, path):
                raise Refused(f"{path} cannot be changed: {why}.")
        originals = {path: as_text(found.data) for path in intent.files if (found := draft.original(path))}
        spellings = spellings_of(intent.secret, originals.values())
        if not spellings or lines_digest(originals, spellings) != intent.digest:
            raise Outdated(f"A line that held the secret {intent.secret} has changed. Run `trimtab secrets` again.")
        reading, by_hand = list[str](), list[str]()
        for path, original in originals.items():
            text = as_text((draft.content(path) or Content(b"")).data)
            new, reads = with_variable(path, text, spans := occurrences(text, spellings), intent.variable)
            if _hidden_entries(host, snapshot, path, new) > _hidden_entries(host, snapshot, path, text):
                new = replaced(text, spans, f"<{intent.variable}>")
            draft.put(path, Content(new.encode(errors="surrogateescape")))
            if language_of(path, original) is not Language.PROSE:
                (reading if reads else by_hand).append(host.places.spelled(path))
        if reading:
            notes.append(f"These scripts now need {intent.variable} in their environment: {', '.join(reading)}.")
        if by_hand:
            notes.append(
                f"Edit these by hand, since they may take {intent.variable} for plain text: {', '.join(by_hand)}."
            )
        notes += intent.notes
    return list(dict.fromkeys(notes))


def with_repeats_masked(files: Sequence[Difference]) -> tuple[Difference, ...]:
    """A secret that has a label in one place may have none in another."""
    values = values_in(text for file in files for text in (file.before, file.after))
    return tuple(
        replace(file, before=without_repeats(file.before, values), after=without_repeats(file.after, values))
        for file in files
    )


def provider_notes(host: Host, sizes: Sequence[Resize], draft: Draft) -> list[str]:
    """The host does not pass an outside edit on to its memory provider."""
    edited = ((size.file.source, draft.text(size.file.path) or "") for size in sizes)
    removes_one = any(value not in new for old, new in edited for value in values_in([old]))
    provider = host.memory_provider() if removes_one and isinstance(host, MirrorsMemory) else ""
    return [f"The memory provider {provider} may still have the secret. Remove it there too."] if provider else []


def _hidden_entries(host: Host, snapshot: Snapshot, path: str, text: str) -> int:
    """The host's filter takes a variable in a command for an attack."""
    documents = (host.document(file.target, text) for file in snapshot.memory if file.path == path)
    return sum(bool(host.blocked(entry)) for document in documents for entry in document.entries)
