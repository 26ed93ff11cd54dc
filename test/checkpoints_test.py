#!/usr/bin/env python3
"""Splits and joins whole checkpoints, and holds the rank files to a split written out in plain Python."""

from __future__ import annotations

import json
import random
import shutil

from harness.script import ShellTest, main

SHAPES = {
    "embed": (7, 4),
    "layer.qkv": (16, 4),
    "layer.k": (4, 4),
    "layer.fused_columns": (3, 12),
    "layer.norm": (1, 4),
    "empty": (0, 4),
}
PLAN = """plan_format = 1
[[rule]]
tensors = "*.qkv"
dimension = 0
sections = [8, 4, 4]
unit = 2
[[rule]]
tensors = "*.k"
dimension = 0
unit = 2
[[rule]]
tensors = "*_columns"
dimension = 1
sections = [8, 4]
[[rule]]
tensors = ["embed", "empty"]
dimension = 0
pad = true
"""


def write_tensors(path, tensors, columns=4):
    """Each tensor is a list of rows of bytes. The header is spelled unlike hlotool's own."""
    header, data = {"__metadata__": {"format": "pt"}}, b""
    for name, rows in tensors.items():
        shape = [len(rows), len(rows[0]) if rows else columns]
        header[name] = {"shape": shape, "dtype": "U8", "data_offsets": [len(data), len(data := data + b"".join(rows))]}
    text = json.dumps(header, indent=1).encode() + b"   "
    path.write_bytes(len(text).to_bytes(8, "little") + text + data)


def read_tensors(path):
    whole = path.read_bytes()
    start = 8 + int.from_bytes(whole[:8], "little")
    header = json.loads(whole[8:start])
    assert header.pop("__metadata__") == {"format": "pt"}
    tensors = {}
    for name, entry in header.items():
        (begin, end), width = entry["data_offsets"], entry["shape"][1]
        tensors[name] = [whole[start + at : start + at + width] for at in range(begin, end, width)]
    return tensors


def share(rows, rank, ranks, unit=1):
    first = len(rows) // unit * rank // ranks * unit
    return rows[first : first + max(len(rows) // ranks, unit)]


def expected_rank(tensors, rank, ranks, vocabulary=None):
    qkv, embed = tensors["layer.qkv"], tensors["embed"]
    padding = vocabulary - len(embed) if vocabulary else -len(embed) % ranks
    return tensors | {
        "embed": share(embed + [bytes(4)] * padding, rank, ranks),
        "layer.qkv": [row for part in (qkv[:8], qkv[8:12], qkv[12:]) for row in share(part, rank, ranks, 2)],
        "layer.k": share(tensors["layer.k"], rank, ranks, 2),
        "layer.fused_columns": [
            share(row[:8], rank, ranks) + share(row[8:], rank, ranks) for row in tensors["layer.fused_columns"]
        ],
    }


class Checkpoints(ShellTest):
    def setUp(self):
        super().setUp()
        generator = random.Random(1)
        self.tensors = {name: [generator.randbytes(n) for _ in range(m)] for name, (m, n) in SHAPES.items()}
        model = self.folder / "model"
        (model / "tokenizer").mkdir(parents=True)
        file_of = {name: f"part {i % 2}.safetensors" for i, name in enumerate(SHAPES)}
        for file in set(file_of.values()):
            write_tensors(model / file, {name: rows for name, rows in self.tensors.items() if file_of[name] == file})
        index = "\ufeff" + json.dumps({"weight_map": file_of}, indent=2).replace("\n", "\r\n")
        (model / "model.safetensors.index.json").write_bytes(index.encode())
        (model / "config.json").write_text('{"vocab_size": 7}')
        for name in ["tokenizer/vocab.txt", "manifest.json", "original.manifest.json", ".gitattributes"]:
            (model / name).write_bytes(generator.randbytes(9))
        (self.folder / "plan.toml").write_text(PLAN)

    def files(self, folder):
        top = self.folder / folder
        return {str(path.relative_to(top)): path.is_file() and path.read_bytes() for path in top.rglob("*")}

    def split(self, ranks=4):
        self.prepare(f"hlotool split model --plan plan.toml --ranks {ranks} -o out")

    def expect_ranks(self, folder, ranks):
        found = [read_tensors(path) for path in sorted((self.folder / folder).glob("*.safetensors"))]
        self.assertEqual(found, [expected_rank(self.tensors, rank, ranks) for rank in range(ranks)])

    def expect_refusal(self, command, message):
        before = self.files(".")
        done = self.shell(command)
        self.assertEqual((done.returncode, self.files(".")), (2, before), done.stderr)
        self.assertRegex(done.stderr, message)

    def write_foreign_ranks(self, ranks, vocabulary=None):
        (self.folder / "theirs").mkdir()
        for rank in range(ranks):
            tensors = expected_rank(self.tensors, rank, ranks, vocabulary)
            del tensors["empty"]
            write_tensors(self.folder / f"theirs/tp{rank}.safetensors", tensors)
        shutil.copy(self.folder / "model/config.json", self.folder / "theirs")
        (self.folder / "plan.toml").write_text(PLAN.replace(', "empty"', ""))
        del self.tensors["empty"]

    def test_out_and_back(self):
        for ranks in (4, 1, 2):
            self.split(ranks)
            self.expect_ranks("out", ranks)
            self.prepare("hlotool concat out -o back")
            self.assertEqual(self.files("back"), self.files("model"))

    def test_a_split_is_split_anew(self):
        for before, after in [(4, 2), (2, 4), (1, 4), (4, 1)]:
            self.split(before)
            self.prepare(f"hlotool split out --ranks {after} -o again; hlotool concat again -o back")
            self.expect_ranks("again", after)
            self.assertEqual(self.files("back"), self.files("model"))

    def test_links_and_an_output_inside_the_input(self):
        self.prepare("cp -rs $PWD/model linked")
        for _ in range(2):
            self.prepare("cd linked; hlotool split model.safetensors.index.json --plan ../plan.toml --ranks 2 -o tp2")
        self.prepare("hlotool concat linked/tp2 -o back")
        self.assertEqual(self.files("back"), self.files("model"))

    def test_ranks_of_another_program(self):
        self.write_foreign_ranks(4, vocabulary=12)
        self.prepare("hlotool concat theirs --plan plan.toml -o back")
        self.assertEqual(read_tensors(self.folder / "back/model.safetensors"), self.tensors)
        self.prepare("hlotool concat theirs/tp[0-3].safetensors --plan plan.toml -o w.safetensors")
        self.assertEqual(read_tensors(self.folder / "w.safetensors"), self.tensors)

    def test_ranks_of_another_program_that_cannot_be_joined(self):
        self.write_foreign_ranks(4)
        join = "hlotool concat theirs --plan plan.toml -o back"
        self.expect_refusal("hlotool split theirs --plan plan.toml --ranks 2 -o x", "join them with `concat --plan`")
        self.prepare("rm theirs/config.json")
        self.expect_refusal(join, "how many of the 8 rows of `embed` are padding")
        self.prepare("rm theirs/tp2.safetensors")
        self.expect_refusal(join, "not numbered in a row")

    def test_copies_must_agree(self):
        for name, message in [("layer.k", "shards 0 and 1 should hold copies"), ("layer.norm", "the same values")]:
            self.split()
            path = self.folder / "out/rank-00001.safetensors"
            tensors = read_tensors(path)
            tensors[name][0] = bytes(4)
            write_tensors(path, tensors)
            self.expect_refusal("hlotool concat out -o back", f"`{name}`: .*{message}")

    def test_names_stay_inside_the_folder(self):
        self.split()
        manifest = (self.folder / "out/manifest.json").read_text()
        for name in ["../plan.toml", str(self.folder / "plan.toml"), "tokenizer/../../plan.toml"]:
            (self.folder / "model/model.safetensors.index.json").write_text(json.dumps({"weight_map": {"w": name}}))
            self.expect_refusal("hlotool split model --tensor w --num-splits 1 -o x", "not inside its folder")
            (self.folder / "out/manifest.json").write_text(manifest.replace("part 0.safetensors", name))
            self.expect_refusal("hlotool concat out -o back", "not inside its folder")

    def test_nothing_is_lost(self):
        self.split()
        self.expect_refusal("hlotool split out --ranks 2 -o out", "would replace the input")
        self.expect_refusal("hlotool concat out -o out", "would replace the input")
        self.expect_refusal("hlotool split out --ranks 2 -o model", "is in the way")
        self.expect_refusal("ulimit -f 1; hlotool split model --plan plan.toml --ranks 2 -o out", "File too large")
        self.expect_refusal("hlotool split model --plan plan.toml --ranks 3 -o out", "which 3 shards cannot share")
        self.prepare("rm out/config.json")
        self.expect_refusal("hlotool concat out -o back", "out/config.json")
        self.prepare("truncate -s -1 out/rank-00002.safetensors")
        self.expect_refusal("hlotool concat out -o back", "rank-00002.safetensors does not lie inside")

    def test_like_a_module(self):
        (self.folder / "step.hlo").write_text("""ENTRY main {
          a = u8[16,4] parameter(0), sharding={devices=[2,2]3,1,2,0}, metadata={op_name="w['layer']['qkv']"}
          b = u8[16,4] parameter(1), sharding={replicated}, metadata={op_name="adam.mu['layer']['qkv']"}
          w__embed__.3 = u8[7,4] parameter(2), sharding={devices=[2,1,2]<=[4] last_tile_dim_replicate}
        }""")
        self.prepare("hlotool split model --like step.hlo -o out; hlotool concat out -o back")
        self.assertEqual(self.files("back"), self.files("model"))
        qkv, embed = self.tensors["layer.qkv"], self.tensors["embed"]
        self.assertEqual(
            read_tensors(self.folder / "out/rank-00002.safetensors"),
            self.tensors | {"layer.qkv": [row[:2] for row in qkv[8:]], "embed": [*embed[4:], bytes(4)]},
        )
        self.prepare("sed -i 's/u8.7,4/u8[4,7/' step.hlo")
        self.expect_refusal("hlotool split model --like step.hlo -o out", r"`embed` is U8\[7,4\], which does not fit")


if __name__ == "__main__":
    main(__doc__)
