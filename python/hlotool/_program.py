"""Finding and running the binary."""

from __future__ import annotations

import contextlib
import functools
import importlib.metadata
import os
import shutil
import subprocess
import tempfile
import weakref
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Union

from hlotool._models import Model, contents, is_path

Value = Union[str, float, "os.PathLike[str]"]
Option = Union[None, bool, Value, Sequence[Value]]


class Error(Exception):
    """The tool has no answer: an input is unreadable or invalid, or an option is wrong."""


@functools.cache
def find_binary() -> str:
    """The binary that was installed with this package, or else the one on the path."""
    with contextlib.suppress(importlib.metadata.PackageNotFoundError):
        for file in importlib.metadata.files("hlotool") or []:
            if file.name == "hlotool" and os.path.isfile(file.locate()):
                return os.path.normpath(file.locate())
    found = shutil.which("hlotool")
    if found is None:
        raise Error("the hlotool binary is neither installed with this package nor on the path")
    return found


def flags(options: Mapping[str, Option]) -> list[str]:
    """`fail_on="x"` is `--fail-on=x`, True is a bare flag, and a list repeats its flag."""
    words = []
    for name, option in options.items():
        flag = "--" + name.replace("_", "-")
        if option is True:
            words.append(flag)
        elif option is not None and option is not False:
            for value in [option] if isinstance(option, (str, int, float, os.PathLike)) else option:
                words.append(f"{flag}={os.fspath(value) if isinstance(value, os.PathLike) else value}")
    return words


@dataclass(frozen=True)
class Answer:
    ok: bool
    stdout: str
    stderr: str


class Workspace:
    """Runs the binary on models that may be in memory. Their files last as long as this object does."""

    def __init__(self) -> None:
        self._cwd = os.getcwd()
        self._folder = Path(tempfile.mkdtemp(prefix="hlotool-"))
        weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)

    def path(self, name: str) -> Path:
        return self._folder / name

    def file_of(self, model: Model, name: str) -> str:
        if isinstance(model, (str, os.PathLike)) and is_path(model):
            return os.fspath(model)
        self.path(name).write_bytes(contents(model))
        return str(self.path(name))

    def run(self, command: str, files: Sequence[str], options: Mapping[str, Option]) -> Answer:
        done = subprocess.run(
            [find_binary(), command, *flags(options), "--", *files],
            cwd=self._cwd,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
        # Reports then name "model", and not a folder that is soon gone.
        stdout, stderr = (text.replace(f"{self._folder}{os.sep}", "") for text in (done.stdout, done.stderr))
        if done.returncode not in (0, 1):
            raise Error(stderr.strip() or f"hlotool {command} ended with status {done.returncode}")
        return Answer(done.returncode == 0, stdout, stderr)
