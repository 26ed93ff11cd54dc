"""The blocks of a page, and the transcripts among them."""

from __future__ import annotations

import re

from harness.script import ShellTest

FENCED = re.compile(r"^```[^\n]*\n(.*?)^```", re.M | re.S)


def transcripts_in(page: str) -> list[str]:
    return [block for block in FENCED.findall(page) if block.startswith("$ ")]


def expect_transcript(test: ShellTest, block: str) -> None:
    """Each line that starts with `$ ` is a command. In its output `...` stands for any lines."""
    for step in re.split(r"^\$ ", block, flags=re.M)[1:]:
        command, shown = step.split("\n", 1)
        with test.subTest(command=command):
            printed = test.shell(f"exec 2>&1; {command}").stdout.replace(f"{test.folder.resolve()}/", "")
            parts = re.split(r"^ *\.\.\.\n", shown, flags=re.M)
            if not re.fullmatch(".*".join(map(re.escape, parts)), printed, re.S):
                test.assertMultiLineEqual(printed, shown)
