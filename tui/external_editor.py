"""Edit a text in the operator's own editor. Used by the command line too, so nothing here imports Textual."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path
from tempfile import mkdtemp

from trimtab.core.domain.errors import Refused
from trimtab.core.text.files import read_text


class ScratchFile:
    """It stays until it is discarded, so that a refused edit is not lost."""

    def __init__(self, name: str, text: str) -> None:
        self.path = Path(mkdtemp(prefix="trimtab-edit-"), Path(name).name)
        self.path.write_bytes(text.encode())
        self._text = text

    def edit(self) -> str:
        editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
        code = subprocess.call(f"{editor} {shlex.quote(str(self.path))}", shell=True)  # as git does, for `code -w`
        text = read_text(self.path) or ""
        if code:
            if text == self._text:
                self.discard()
            kept = f" Your text is in {self.path}." if text != self._text else ""
            raise Refused(f"The editor ({editor}) ended with status {code}, so nothing was changed.{kept}")
        return text

    def discard(self) -> None:
        shutil.rmtree(self.path.parent, ignore_errors=True)
