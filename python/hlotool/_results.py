"""Typed views of the JSON that the commands write."""

from __future__ import annotations

import functools
import html
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable

from hlotool._program import Error

Json = dict[str, Any]


class Result:
    """`ok` is the command's yes or no, `json` its whole answer, and `text` its report for people."""

    def __init__(self, ok: bool, json: Json, describe: Callable[[], str]) -> None:
        self.ok = ok
        self.json = json
        self._describe = describe

    @functools.cached_property
    def text(self) -> str:
        return self._describe().rstrip("\n")

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return f'<pre style="white-space: pre-wrap">{html.escape(self.text)}</pre>'


@dataclass(frozen=True)
class Diagnostic:
    file: str
    line: int | None
    column: int | None
    severity: str
    code: str
    message: str
    help: str | None


class Verification(Result):
    @property
    def findings(self) -> list[Diagnostic]:
        return [
            Diagnostic(
                file=file["name"],
                line=found["position"] and found["position"]["line"],
                column=found["position"] and found["position"]["column"],
                severity=found["severity"],
                code=found["code"],
                message=found["message"],
                help=found["help"],
            )
            for file in self.json["inputs"]
            for found in file["findings"]
        ]


@dataclass(frozen=True)
class Finding:
    """Instructions of one kind that a backend does not surely take. `source` is the first one's Python line."""

    backend: str
    verdict: str
    subject: str
    count: int
    reason: str
    way_out: str | None
    has_rewrite: bool
    source: str | None
    op_name: str | None


class Support(Result):
    @property
    def findings(self) -> list[Finding]:
        """For each module and backend, the worst first."""
        return [
            Finding(
                backend=backend["name"],
                verdict=cause["verdict"],
                subject=found["subject"],
                count=found["count"],
                reason=cause["reason"],
                way_out=cause["way_out"],
                has_rewrite=found["has_rewrite"],
                source=first.get("python") and "{file}:{line}".format_map(first["python"]),
                op_name=first.get("op_name"),
            )
            for file in self.json["inputs"]
            for module in file["modules"]
            for backend in module["backends"]
            for cause in backend["causes"]
            for found in cause["findings"]
            for first in found["instructions"][:1] or [{}]
        ]


class Legalized(Result):
    """It may be passed on as a model."""

    module: bytes | None = None

    @property
    def rewrites(self) -> list[Json]:
        return list(self.json["rewrites"])

    @property
    def left(self) -> list[Json]:
        """What could not be fixed."""
        return list(self.json["left"])

    def serialize(self) -> bytes:
        if self.module is None:
            raise Error(f"legalize wrote no module:\n{self.text}")
        return self.module

    def save(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_bytes(self.serialize())


class Stats(Result):
    @property
    def instructions(self) -> int:
        return int(self.json["instructions"])

    @property
    def flops(self) -> int:
        return int(self.json["flops"])

    @property
    def bytes_accessed(self) -> int:
        return int(self.json["bytes_accessed"])

    @property
    def peak_memory(self) -> int:
        return int(self.json["peak_memory"])

    @property
    def collectives(self) -> dict[str, int]:
        """How often each kind runs, by names such as "all-gather"."""
        return {row["kind"]: row["count"] for row in self.json["collectives"]}


class Diff(Result):
    @property
    def changes(self) -> list[Json]:
        return [change for module in self.json["modules"] for change in module["changes"]]


class Comparison(Result):
    @property
    def difference(self) -> Json | None:
        """The result that differs, its worst element, and the instruction to blame."""
        difference: Json | None = self.json["difference"]
        return difference


@dataclass(frozen=True, repr=False)
class Page:
    html: str

    def save(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_text(self.html, encoding="utf-8")

    def __repr__(self) -> str:
        return f"<hlotool.Page of {len(self.html):,} characters; save(path) writes it>"

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 720px; border: 0"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(self.html)}"></iframe>'
