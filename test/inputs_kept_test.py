#!/usr/bin/env python3
"""No command replaces a file that it read, except that a lone module may be rewritten in place."""

from __future__ import annotations

import re

from harness.protobuf import field
from harness.script import ShellTest, command_helps, main
from harness.writers import ARRAYS, COMPILER, FAULTY, MODULE

REWRITERS = [
    "parse {} -o",
    "parse {} --style short --strip -o",
    "parse {} --to proto -o",
    "parse {} --to pbtxt -o",
    "legalize {} --backend xla-cpu -o",
    "split {} --output 0 --num-splits 2,1 -o",
    "concat {} --parameter 0 --num-concats 2,1 -o",
]
REPORTERS = [
    "parse {} --to json -o",
    "parse {} --fingerprint -o",
    "verify {} -o",
    "verify {} --format sarif -o",
    "check-support {} --backend xla-cpu -o",
    "check-support {} --backend xla-cpu --write-baseline",
    f"probe {{}} --test {COMPILER} -o",
    "stats {} -o",
    "diff {} other.hlo -o",
    "diff other.hlo {} --format json -o",
    "extract {} --computation main -o",
    "graph {} -o",
    "report {} -o",
    "report other.hlo --against {} -o",
    f"reduce {{}} --test {FAULTY} -o",
]
# Each command with the files, other than a module, that it reads.
OTHER_INPUTS = {
    "check-support model.hlo --backend child.toml --baseline accepted.toml -o": [
        "child.toml",
        "parent.toml",
        "accepted.toml",
    ],
    "check-support model.hlo --backend child.toml --write-baseline": ["child.toml", "parent.toml"],
    f"probe model.hlo --test {COMPILER} --extends child.toml -o": ["child.toml", "parent.toml"],
    "graph model.hlo --backend child.toml -o": ["child.toml", "parent.toml"],
    "legalize model.hlo --backend child.toml -o": ["child.toml", "parent.toml"],
    "report model.hlo --backend child.toml -o": ["child.toml", "parent.toml"],
    "concat shards -o": ["shards/manifest.json", "shards/shard-00000.npy", "shards/shard-00001.npy"],
    "concat x.npy y.npy --num-concats 2,1 -o": ["x.npy", "y.npy"],
    "concat a.safetensors b.safetensors --tensor w --num-concats 2 -o": ["a.safetensors", "b.safetensors"],
}
# Each command with its input, and the names in its folder that it would replace or remove.
FOLDER_INPUTS = {
    "run model.hlo {} -o": ("x.npy", ["result-0.npy", "result-7.npy"]),
    "run {} --random-arguments 1 -o": ("model.hlo", ["result-0.npy"]),
    "compare model.hlo <(sed s/negate/abs/ model.hlo) {} -o": ("x.npy", ["argument-0.npy"]),
    "split {} --num-splits 1,1 -o": ("x.npy", ["shard-00000.npy", "shard-00001.npy", "manifest.json"]),
}


class InputsKept(ShellTest):
    def setUp(self):
        super().setUp()
        for name in ["model.hlo", "other.hlo"]:
            (self.folder / name).write_text(MODULE)
        (self.folder / "parent.toml").write_text('format = 1\nname = "parent"\nextends = "xla-cpu"\n')
        (self.folder / "child.toml").write_text('format = 1\nname = "child"\nextends = "parent.toml"\n')
        self.prepare(
            f"{ARRAYS} npy x.npy '<f4' 4,4; cp x.npy y.npy; hlotool split x.npy --num-splits 2,1 -o shards;"
            f"{ARRAYS} safetensors a.safetensors w:F32:4:2; cp a.safetensors b.safetensors;"
            "hlotool check-support model.hlo --backend child.toml --write-baseline accepted.toml"
        )

    def contents(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def expect_refusal(self, command, message="would replace"):
        before = self.contents()
        with self.subTest(command):
            done = self.shell(f"hlotool {command}")
            self.assertEqual(self.contents(), before)
            self.assertEqual(done.returncode, 2, done.stderr)
            self.assertRegex(done.stderr, message)

    def names_of(self, path):
        suffix = path[path.rindex(".") :]
        self.prepare(f"ln -sf {path} soft{suffix}; ln -f {path} hard{suffix}")
        return [path, f"{self.folder}/shards/../{path}", f"soft{suffix}", f"hard{suffix}"]

    def expect_kept(self, commands, path, options=""):
        names = self.names_of(path)
        for command in commands:
            for name in names:
                self.expect_refusal(f"{command.format(path)} {name} {options}")
            self.expect_refusal(f"{command.format(names[2])} {path} {options}")
            self.expect_refusal(f"{command.format('-')} {path} {options} < {path}")

    def test_every_option_that_writes_is_listed(self):
        commands = [*REWRITERS, *REPORTERS, *OTHER_INPUTS, *FOLDER_INPUTS]
        listed = {(command.split()[0], command.split()[-1]) for command in commands}
        helps = command_helps().items()
        offered = {(name, option) for name, text in helps for option in re.findall(r"^  (-o|--write-\w+)", text, re.M)}
        self.assertEqual(listed, offered - {("generate", "-o")})  # It reads nothing.

    def test_report_onto_its_module(self):
        self.expect_kept(REPORTERS, "model.hlo")

    def test_report_onto_a_module_of_its_folder(self):
        self.prepare("mkdir dump; cp model.hlo dump")
        for command in REPORTERS:
            self.expect_refusal(f"{command.format('dump')} dump/model.hlo")

    def test_one_of_two_modules(self):
        self.prepare("cat model.hlo other.hlo > two.hlo")
        self.expect_kept(REWRITERS, "two.hlo", "--module 1")

    def test_files_that_hold_more_than_the_module(self):
        proto, text = self.protos()
        logged = "".join(f"I0102 03:04:05.678901 42 dump.cc:7] {line}\n" for line in ["start", *MODULE.splitlines()])
        files = {
            "run.log": logged.encode(),
            "buffers.pb": field(1, proto) + field(3, b"\x0a\x00"),
            "snapshot.pb": field(1, field(1, proto)) + field(2, b"\x0a\x00"),
            "stream.pb": field(1, field(1, proto))[1:] + b"arguments",
            "buffers.pbtxt": b"hlo_module {\n" + text + b"}\nbuffer_assignment { }\n",
            "snapshot.pbtxt": b"hlo { hlo_module {\n" + text + b"} }\narguments { f32s: 1 }\n",
        }
        for name, data in files.items():
            (self.folder / name).write_bytes(data)
        self.prepare("gzip -k model.hlo")
        for name in [*files, "model.hlo.gz"]:
            for command in REWRITERS:
                self.expect_refusal(f"{command.format(name)} {name}")

    def test_standard_input_that_starts_in_the_middle(self):
        self.prepare("(echo notes; cat model.hlo) > noted.hlo")
        done = self.shell("(read -r; hlotool parse -o noted.hlo) < noted.hlo")
        self.assertEqual((done.returncode, (self.folder / "noted.hlo").read_text()), (2, "notes\n" + MODULE))

    def test_module_onto_another_file_of_its_folder(self):
        self.prepare("mkdir dump; cp model.hlo dump; sed 's/HloModule m/HloModule n/' model.hlo > dump/n.hlo")
        for command in REWRITERS:
            self.expect_refusal(f"{command.format('dump --module m')} dump/n.hlo")

    def protos(self):
        self.prepare("hlotool parse model.hlo --to proto -o model.pb; hlotool parse model.pb --to pbtxt -o model.pbtxt")
        return (self.folder / "model.pb").read_bytes(), (self.folder / "model.pbtxt").read_bytes()

    def test_lone_module_is_rewritten_in_place(self):
        proto, text = self.protos()
        (self.folder / "wrapped.pb").write_bytes(field(1, proto))
        (self.folder / "wrapped.pbtxt").write_bytes(b"hlo_module {\n" + text + b"}\n")
        self.prepare("ln -s copy link")
        for name in ["model.hlo", "model.pb", "model.pbtxt", "wrapped.pb", "wrapped.pbtxt"]:
            for command in REWRITERS:
                self.prepare(f"hlotool {command.format(name)} expected")
                for source in ["copy", "link --module m", "- < copy"]:
                    with self.subTest(command, name=name, source=source):
                        self.prepare(f"cp {name} copy; hlotool {command.format(source)} copy; cmp copy expected")

    def test_output_onto_other_inputs(self):
        for command, paths in OTHER_INPUTS.items():
            for path in paths:
                for name in self.names_of(path):
                    self.expect_refusal(f"{command} {name}")

    def test_folder_that_holds_an_input(self):
        for command, (source, names) in FOLDER_INPUTS.items():
            for name in names:
                for link in ["ln -f", "ln -sf"]:
                    self.prepare(f"rm -rf out; cp -r shards out; {link} $PWD/{source} out/{name}")
                    for given in [source, f"out/{name}", f"/dev/stdin < {source}"]:
                        self.expect_refusal(f"{command.format(given)} out", "would (be )?replace")

    def test_baseline_replaces_only_a_baseline(self):
        command = "check-support model.hlo --backend child.toml"
        self.prepare("(echo 'An example:'; cat accepted.toml) > notes.md; echo '# Title' > title.md")
        for path in ["other.hlo", "x.npy", "notes.md", "title.md"]:
            self.expect_refusal(f"{command} --write-baseline {path}", "is not a baseline")
        for earlier in ["true", "sed 's/= 1/= 9/' accepted.toml", "sed '$i <<<<<<< HEAD' accepted.toml"]:
            self.prepare(f"{earlier} > b.toml; hlotool {command} --write-baseline b.toml; cmp b.toml accepted.toml")
        self.prepare(f"hlotool {command} --baseline b.toml --write-baseline b.toml; cmp b.toml accepted.toml")


if __name__ == "__main__":
    main(__doc__)
