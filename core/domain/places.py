"""Where the stored paths of a home lead."""

from pathlib import Path, PurePosixPath

from msgspec import Struct

from trimtab.core.domain.errors import Refused


class Places(Struct, frozen=True):
    """A stored path is relative to the home, or starts with the name of one of its `mounts`, such as `<project>`.

    A mount is a folder of the agent's that lies outside the home. The host finds it anew each time.
    """

    home: Path
    mounts: dict[str, Path] = {}

    def locate(self, path: str) -> Path:
        relative = PurePosixPath(path)
        if relative.is_absolute() or ".." in relative.parts or not relative.parts or "\0" in path:
            raise Refused(f"{path!r} is not a path inside the home.")
        first, *rest = relative.parts
        if first.startswith("<") and first not in self.mounts:
            raise Refused(f"{path} cannot be found: this home no longer has a {first} folder.")
        return self.mounts[first].joinpath(*rest) if first in self.mounts else self.home / relative

    def stored(self, path: Path | str) -> str:
        """A path that is in none of the folders stays whole, so that nothing can be written to it."""
        for name, folder in (("", self.home), *self.mounts.items()):
            if f"{path}/".startswith(f"{folder}/"):
                return (name + str(path).removeprefix(str(folder))).lstrip("/") or "."
        return str(path)

    def spelled(self, path: Path | str) -> str:
        """For the operator: relative to the home if it is inside, and otherwise whole."""
        first, slash, rest = str(path).partition("/")
        whole = f"{self.mounts[first]}{slash}{rest}" if first in self.mounts else str(path)
        return whole.removeprefix(f"{self.home}/")
