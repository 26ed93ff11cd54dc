#!/usr/bin/env python3
"""Whatever stops a command that writes, it says so, fails, and leaves every file as it was."""

from __future__ import annotations

import fcntl
import os
import re
import signal
import subprocess
from collections.abc import Iterator

from harness.case import HANG_SECONDS
from harness.script import ShellTest, command_helps, main
from harness.writers import ARRAYS, FILE_WRITERS, FINDING_WRITERS, FOLDER_WRITERS, MODULE

REWRITERS = ["parse --style short", "split --output 0 --num-splits 2,1", "concat --parameter 0 --num-concats 2,1"]


class SafeOutput(ShellTest):
    def setUp(self) -> None:
        super().setUp()
        (self.folder / "model.hlo").write_text(MODULE)
        self.prepare(
            f"{ARRAYS} npy x.npy '<f4' 4,4; hlotool split x.npy --num-splits 2,1 -o shards;"
            # Not every command replaces just any file, but all replace a baseline.
            "echo baseline_format = 1 > file; cp -r shards folder; hlotool run model.hlo --random-arguments 1 -o folder"
        )

    def contents(self) -> dict[str, bytes | None]:
        return {str(path): path.read_bytes() if path.is_file() else None for path in self.folder.rglob("*")}

    def writes(self) -> Iterator[tuple[str, str]]:
        """Each command, with a path that holds an earlier result and with one that is new."""
        yield from ((command, path) for command in FILE_WRITERS for path in ["file", "new"])
        yield from ((command, path) for command in FOLDER_WRITERS for path in ["folder", "new/inner"])

    def expect_harmless_failure(self, command: str, message: str) -> None:
        before = self.contents()
        with self.subTest(command):
            done = self.shell(command)
            self.assertEqual(self.contents(), before)
            self.assertEqual(done.returncode, 2, done.stderr)
            self.assertRegex(done.stderr, message)

    def test_every_option_that_writes_is_listed(self) -> None:
        writers = FILE_WRITERS + FOLDER_WRITERS + FINDING_WRITERS
        listed = {(command.split()[0], command.split()[-1]) for command in writers}
        helps = command_helps().items()
        offered = {(name, option) for name, text in helps for option in re.findall(r"^  (-o|--write-\w+)", text, re.M)}
        self.assertEqual(listed, offered)

    def test_file_size_limit(self) -> None:
        for command, path in self.writes():
            # probe first writes a module for the compiler.
            first = r"\S+/module-0\.hlo" if command.startswith("probe") else rf"{path}(/[\w.-]+)?"
            self.expect_harmless_failure(
                f"ulimit -f 0; hlotool {command} {path}", rf"error: cannot write {first}: File too large"
            )

    def test_finding_that_cannot_be_written(self) -> None:
        for command in FINDING_WRITERS:
            self.expect_harmless_failure(f"ulimit -f 0; hlotool {command} new", "cannot write .*: File too large")
            self.expect_harmless_failure(f"hlotool {command} file/new", "cannot write file/new: ")

    def test_full_device(self) -> None:
        for command in FILE_WRITERS:
            self.expect_harmless_failure(f"hlotool {command} /dev/full", "cannot write /dev/full: No space left")

    def test_full_standard_output(self) -> None:
        for command in self.printers():
            self.expect_harmless_failure(f"hlotool {command} > /dev/full", "cannot write standard output: No space left")

    def test_unwritable_path(self) -> None:
        for command in FILE_WRITERS:
            for path in ["missing/new", "file/new", "folder"]:
                self.expect_harmless_failure(f"hlotool {command} {path}", f"error: cannot write {path}: ")
        for command in FOLDER_WRITERS:
            for path in ["file", "file/new"]:
                self.expect_harmless_failure(f"hlotool {command} {path}", f"error: cannot write {path}: ")

    def test_read_only_path(self) -> None:
        if os.geteuid() == 0:
            self.skipTest("root may write anywhere")
        self.prepare("chmod a-w file folder")
        self.addCleanup(self.prepare, "chmod u+w folder")
        for writers, path in [(FILE_WRITERS, "file"), (FILE_WRITERS, "folder/new"), (FOLDER_WRITERS, "folder")]:
            for command in writers:
                self.expect_harmless_failure(f"hlotool {command} {path}", f"cannot write {path}: Permission denied")

    def test_folder_in_the_place_of_a_later_result(self) -> None:
        (self.folder / "model.hlo").write_text(MODULE.replace("f32[4,4] negate(x)", "tuple(x, x)"))
        self.prepare("mkdir folder/result-1.npy folder/shard-00003.npy")
        for command in FOLDER_WRITERS:
            self.expect_harmless_failure(f"hlotool {command} folder", "folder/(result-1|shard-00003).npy")

    def test_out_of_memory(self) -> None:
        # The cap rises until the command succeeds, so that memory runs out at many places on the way.
        self.skip_without_memory_cap()
        chain = "".join(f"  v{i + 1} = f32[512,512] reshape(v{i})\n" for i in range(2500))
        (self.folder / "model.hlo").write_text(
            f"ENTRY main {{\n  v0 = f32[512,512] parameter(0)\n{chain}  ROOT y = f32[512,512] negate(v2500)\n}}\n"
        )
        self.prepare(f"{ARRAYS} sparse x.npy '<f4' 512,512; hlotool split x.npy --num-splits 2,2 -o shards")
        least = next(kib for kib in range(1024, 1 << 20, 256) if self.succeeds(f"ulimit -v {kib}; hlotool --version"))
        failures = 0
        for command, path in self.writes():
            if path.startswith("new"):
                continue
            self.prepare("echo baseline_format = 1 > file")
            before = self.contents()
            for kib in range(least + 512, 1 << 20, 512):
                done = self.shell(f"ulimit -v {kib}; hlotool {command} {path}")
                if done.returncode == 0:
                    break
                failures += 1
                with self.subTest(command, kib=kib):
                    self.assertEqual(done.returncode, 2)
                    self.assertRegex(done.stderr, "^error: out of memory")
                    self.assertEqual(self.contents(), before)
        self.assertGreater(failures, len(FILE_WRITERS))

    def succeeds(self, command: str) -> bool:
        return self.shell(command).returncode == 0

    def run_until_it_writes(self, command: str, stop: signal.Signals) -> subprocess.CompletedProcess[str]:
        """The kernel itself sends `stop` as the command writes to a file or makes a folder, so there is no race."""
        watched = [os.open(path, os.O_RDONLY) for path in [self.folder, self.folder / "folder"]]
        makes_folders = any(command.startswith(writer) for writer in FOLDER_WRITERS)

        def watch() -> None:
            if stop != signal.SIGKILL:
                signal.signal(stop, signal.SIG_DFL)
            for folder in watched:
                fcntl.fcntl(folder, fcntl.F_SETSIG, stop)
                fcntl.fcntl(folder, fcntl.F_NOTIFY, fcntl.DN_CREATE if makes_folders else fcntl.DN_MODIFY)

        try:
            return subprocess.run(
                ["hlotool", *command.split()],
                cwd=self.folder,
                pass_fds=watched,
                preexec_fn=watch,
                capture_output=True,
                text=True,
                timeout=HANG_SECONDS,
            )
        except subprocess.SubprocessError as error:
            if isinstance(error, subprocess.TimeoutExpired):
                raise
            self.skipTest("this system has no F_NOTIFY")
        finally:
            for folder in watched:
                os.close(folder)

    def test_interrupt(self) -> None:
        before = self.contents()
        # probe keeps its answers, to go on from them.
        for command, path in (write for write in self.writes() if not write[0].startswith("probe")):
            for stop in [signal.SIGINT, signal.SIGTERM]:
                done = self.run_until_it_writes(f"{command} {path}", stop)
                with self.subTest(command, path=path, stop=stop):
                    self.assertEqual(self.contents(), before)
                    self.assertEqual(done.returncode, -stop)
                    self.assertEqual(done.stderr, "error: interrupted; the unfinished output was removed\n")

    def test_input_is_replaced_only_on_success(self) -> None:
        for command in REWRITERS:
            self.prepare("cp model.hlo copy.hlo; head -c 60 model.hlo > cut.hlo")
            self.expect_harmless_failure(f"ulimit -f 0; hlotool {command} copy.hlo -o copy.hlo", "File too large")
            self.assertFalse(self.succeeds(f"hlotool {command} cut.hlo -o cut.hlo"))
            self.prepare("head -c 60 model.hlo | cmp - cut.hlo")
            self.prepare(f"hlotool {command} copy.hlo -o copy.hlo; hlotool {command} model.hlo | cmp - copy.hlo")

    def drafts(self) -> list[str]:
        return [str(path.relative_to(self.folder)) for path in self.folder.rglob(".hlotool-*")]

    def test_next_run_clears_what_a_killed_one_left(self) -> None:
        for writers, path in [(FILE_WRITERS, "folder/new"), (FOLDER_WRITERS, "folder")]:
            for command in writers:
                with self.subTest(command):
                    self.prepare("rm -f folder/new")
                    self.run_until_it_writes(f"{command} {path}", signal.SIGKILL)
                    self.assertEqual(len(self.drafts()), 1)
                    self.prepare("hlotool generate bash -o folder/other")
                    self.assertEqual(self.drafts(), [])

    def test_draft_of_a_live_run_stays(self) -> None:
        self.prepare(
            "mkfifo slow.hlo; touch .hlotool-notes.tmp; hlotool verify slow.hlo -o report & exec 3> slow.hlo;"
            "hlotool parse model.hlo -o new; cat model.hlo >&3; exec 3>&-; wait $!; test -e report"
        )
        self.assertEqual(self.drafts(), [".hlotool-notes.tmp"])

    def test_closed_streams(self) -> None:
        # Without ENTRY there is a warning to print.
        (self.folder / "model.hlo").write_text(MODULE.replace("ENTRY ", ""))
        for command, path in self.writes():
            if not path.startswith("new"):
                continue
            self.prepare(f"rm -rf new; hlotool {command} {path}")
            expected = self.contents()
            for closing in ["2>&-", "<&- 2>&-", ">&-", "<&- >&- 2>&-"]:
                with self.subTest(command, closing=closing):
                    done = self.shell(f"rm -rf new; hlotool {command} {path} {closing}")
                    if "--write-baseline" in command and ">&-" in closing.split():  # Its report has no place to go.
                        self.assertEqual((done.returncode, (self.folder / path).exists()), (2, False))
                    else:
                        self.assertEqual((done.returncode, self.contents()), (0, expected))

    def printers(self) -> list[str]:
        to_stdout = [command[:-3] for command in FILE_WRITERS if command.endswith(" -o")]
        to_stdout.remove("verify model.hlo")  # Its text goes to stderr.
        return [*to_stdout, "run model.hlo x.npy", "backends", "explain", "--help"]

    def test_closed_pipe(self) -> None:
        read_end, write_end = os.pipe()
        os.close(read_end)
        self.addCleanup(os.close, write_end)
        for command in self.printers():
            with self.subTest(command):
                arguments = ["hlotool", *command.split()]
                done = subprocess.run(arguments, cwd=self.folder, stdout=write_end, stderr=subprocess.PIPE)
                self.assertEqual((done.returncode, done.stderr), (-signal.SIGPIPE, b""))


if __name__ == "__main__":
    main(__doc__)
