#!/usr/bin/env python3
"""Holds the README, the docs and --help to the product: commands, transcripts, options and links.

Commands run among the files that docs_files/make.sh makes, those of one block in order."""

from __future__ import annotations

import re
import shutil
import subprocess
import tempfile
import textwrap
from pathlib import Path

from harness.case import ROOT
from harness.script import ShellTest, command_helps, main
from harness.transcripts import FENCED, expect_transcript, transcripts_in

PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *sorted((ROOT / "docs").rglob("*.md"))]
# The tutorial needs JAX, so with_jax.py runs it.
RUN_PAGES = [page for page in PAGES if page.name != "tutorial.md"]
# A synopsis has a [PART], a CAPITALIZED name or a|b in it.
SYNOPSIS = re.compile(r"[ \[][A-Z]{3,}\b|\w\|\w")
ANSWERS_NO = re.compile(r"^hlotool diff |examples/(typos|mismatch)|habana (examples/embedding|model)|--backend (habana|all)$")


def commands_in(block: str) -> list[str]:
    """An indented line continues the one above. A step of a workflow counts."""
    lines = re.split(r"\n(?! )", re.sub(r"^[- ] run: ", "", block.strip("\n"), flags=re.M))
    return [line for line in lines if re.match(r"(source <\()?hlotool ", line) and not SYNOPSIS.search(line)]


def blocks_of_commands(page: str) -> list[list[str]]:
    prose = FENCED.sub("", page)
    fenced = [block for block in FENCED.findall(page) if not block.startswith("$ ")]
    indented = [textwrap.dedent(block) for block in re.findall(r"(?<=\n\n)(?:    .*\n+)+", prose)]
    inline = re.findall(r"`(hlotool [a-z-]+ [^`\n]+)`", prose)
    return [commands for block in fenced + indented + inline if (commands := commands_in(block))]


class Docs(ShellTest):
    samples: Path

    @classmethod
    def setUpClass(cls) -> None:
        samples = tempfile.TemporaryDirectory(prefix="hlotool-docs-")
        cls.addClassCleanup(samples.cleanup)
        cls.samples = Path(samples.name)
        subprocess.run(["bash", "-e", ROOT / "test/docs_files/make.sh"], cwd=cls.samples, check=True)

    def enter_samples(self) -> None:
        self.enter_new_folder()
        shutil.copytree(self.samples, self.folder, symlinks=True, dirs_exist_ok=True)

    def expect_to_work(self, commands: list[str]) -> None:
        self.enter_samples()
        for command in commands:
            with self.subTest(command=command):
                done = self.shell(f"GITHUB_STEP_SUMMARY=summary.md\n{command}")
                self.assertEqual(done.returncode, 1 if ANSWERS_NO.search(command) else 0, done.stdout + done.stderr)
                if "| jq" in command:
                    self.assertNotEqual(done.stdout, "")

    def test_commands_work(self) -> None:
        blocks = [(page, block) for page in RUN_PAGES for block in blocks_of_commands(page.read_text())]
        self.assertGreater(len(blocks), 20)
        for page, commands in blocks:
            with self.subTest(page=page.name):
                self.expect_to_work(commands)

    def test_every_help_has_examples_that_work(self) -> None:
        for name, text in {"": self.shell("hlotool --help").stdout, **command_helps()}.items():
            with self.subTest(help=name):
                examples = textwrap.dedent(text.split("\nExample:\n")[1]).splitlines()
                self.assertIn(f"hlotool {name}", examples[0])
                self.expect_to_work(examples)

    def test_transcripts_print_what_is_shown(self) -> None:
        blocks = [(page, block) for page in RUN_PAGES for block in transcripts_in(page.read_text())]
        self.assertGreater(len(blocks), 2)
        for page, block in blocks:
            self.enter_samples()
            with self.subTest(page=page.name):
                expect_transcript(self, block)

    def test_backend_file_loads(self) -> None:
        # The later examples of the page are rules to add to its first.
        examples = re.findall(r"^```toml\n(.*?)^```", (ROOT / "docs/backends.md").read_text(), re.M | re.S)
        (self.folder / "acme.toml").write_text("\n".join(examples))
        self.assertRegex(self.shell("hlotool backends acme.toml").stdout, "^acme")

    def test_options_exist(self) -> None:
        known = {name: set(re.findall(r"--[a-z-]+", text)) for name, text in command_helps().items()}
        self.assertIn("verify", known)
        for page in PAGES:
            for name, rest in re.findall(rf"hlotool ({'|'.join(known)}) ([^`|\n]*)", page.read_text()):
                with self.subTest(page=page.name, command=name):
                    self.assertEqual(set(re.findall(r"(?<![\w-])--[a-z-]+", rest)) - known[name], set())

    def test_links_lead_to_files(self) -> None:
        for page in PAGES:
            prose = re.sub(r"`[^`\n]*`", "", FENCED.sub("", page.read_text()))
            for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", prose):
                with self.subTest(page=page.name, target=target):
                    self.assertTrue((page.parent / target).exists())


if __name__ == "__main__":
    main(__doc__)
