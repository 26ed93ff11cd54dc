"""A function for each command. Any further keyword is an option of that command: `fail_on="unknown"`."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping, Sequence
from typing import TypeVar

from hlotool._models import Model
from hlotool._program import Option, Value, Workspace
from hlotool._results import Comparison, Diff, Legalized, Page, Result, Stats, Support, Verification

R = TypeVar("R", bound=Result)


def _ask(kind: type[R], place: Workspace, command: str, files: Sequence[str], options: Mapping[str, Option]) -> R:
    def describe() -> str:
        answer = place.run(command, files, options)
        return answer.stdout + answer.stderr

    answer = place.run(command, files, {**options, "format": "json"})
    # legalize keeps stdout for the module. Its report is on stderr, where warnings may come before it.
    printed = answer.stdout or re.split(r"^(?=\{)", answer.stderr, maxsplit=1, flags=re.MULTILINE)[-1]
    return kind(answer.ok, json.JSONDecoder().raw_decode(printed)[0], describe)


def _ask_now(kind: type[R], place: Workspace, command: str, files: Sequence[str], options: Mapping[str, Option]) -> R:
    """The text takes a second run. A quick command makes it at once, before the caller's files can change."""
    result = _ask(kind, place, command, files, options)
    _ = result.text
    return result


def verify(model: Model, **options: Option) -> Verification:
    """Is it valid?"""
    place = Workspace()
    return _ask_now(Verification, place, "verify", [place.file_of(model, "model")], options)


def check_support(
    model: Model, backend: Value | Sequence[Value], *, device: Value | None = None, **options: Option
) -> Support:
    """Can this backend run it, and if not, why not?"""
    place = Workspace()
    options = {"backend": backend, "device": device, **options}
    return _ask_now(Support, place, "check-support", [place.file_of(model, "model")], options)


def legalize(model: Model, backend: Value, **options: Option) -> Legalized:
    """The same model in ops that the backend takes."""
    place = Workspace()
    output = place.path("legalized")
    options = {**options, "backend": backend, "output": output}
    result = _ask(Legalized, place, "legalize", [place.file_of(model, "model")], options)
    if result.json["written"]:
        result.module = output.read_bytes()
    return result


def stats(model: Model, *, against: Model | None = None, **options: Option) -> Stats:
    """What does it cost in flops, memory and collectives?"""
    place = Workspace()
    options["against"] = None if against is None else place.file_of(against, "old")
    return _ask_now(Stats, place, "stats", [place.file_of(model, "model")], options)


def diff(before: Model, after: Model, **options: Option) -> Diff:
    """What changed, names and order aside? `ok` means nothing did."""
    place = Workspace()
    return _ask_now(Diff, place, "diff", [place.file_of(before, "before"), place.file_of(after, "after")], options)


def compare(a: Model, b: Model, *arguments: str | os.PathLike[str], **options: Option) -> Comparison:
    """Do they compute the same? The arguments are .npy files; without any, it makes some up."""
    place = Workspace()
    files = [place.file_of(a, "a"), place.file_of(b, "b"), *(os.fspath(path) for path in arguments)]
    return _ask(Comparison, place, "compare", files, options)


def report(
    model: Model,
    backend: Value | None = None,
    *,
    device: Value | None = None,
    against: Model | None = None,
    **options: Option,
) -> Page:
    """Its verdict, cost and memory on one page."""
    place = Workspace()
    old = None if against is None else place.file_of(against, "old")
    options = {"backend": backend, "device": device, "against": old, **options}
    return Page(place.run("report", [place.file_of(model, "model")], options).stdout)
