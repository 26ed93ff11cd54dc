#!/usr/bin/env python3
"""Each limit is refused by name, within a memory cap of 1 GiB where the build allows one."""

from __future__ import annotations

import gzip
import random
import struct
import zlib
from collections.abc import Callable

from harness.case import ROOT
from harness.protobuf import field, varint
from harness.script import CAP_KIB, ShellTest, can_cap_memory, main

ARRAYS = ROOT / "test/cases/shards/inputs/arrays.py"
JUDGES = ["verify", "parse"]  # To these a broken module is a "no"; the others have no answer.
OTHER_READERS = [
    "check-support --backend tpu",
    "stats",
    "diff input",
    "extract --computation main",
    "graph",
    "split --from-sharding",
    "concat --from-sharding",
    "run",
]
TOO_DEEP = [257, 100_000]
MEBIBYTE = 1 << 20


def entry(*instructions: str) -> str:
    return "ENTRY main {\n" + "".join(f"  {line}\n" for line in instructions) + "}\n"


def nest(opening: str, core: str, closing: str, depth: int) -> str:
    return opening * depth + core + closing * depth


NESTED_TEXT: dict[str, Callable[[int], str]] = {
    "tuple": lambda n: entry(f"x = {nest('(', 'f32[]', ')', n)} parameter(0)"),
    "array literal": lambda n: entry(f"x = f32[{','.join('1' * n)}] constant({nest('{', '1', '}', n)})"),
    "tuple literal": lambda n: entry(
        f'x = f32[] custom-call(), custom_call_target="t", literal={nest("(", "f32[] 1", ")", n)}'
    ),
    "inline operand": lambda n: entry("x = f32[] parameter(0)", f"y = {nest('f32[] negate(', 'x', ')', n + 1)}"),
    "inline computation": lambda n: entry(nest("x = f32[] call(), to_apply={\n", "x = f32[] constant(1)", "\n}", n)),
}


def pbtxt(instruction: str) -> str:
    return (
        'name: "m" entry_computation_id: 1 computations { name: "main" id: 1 root_id: 1 '
        f'instructions {{ name: "x" id: 1 {instruction} }} }}'
    )


NESTED_PBTXT: dict[str, Callable[[int], str]] = {
    "tuple": lambda n: pbtxt(
        'opcode: "parameter" shape { ' + nest("element_type: TUPLE tuple_shapes { ", "element_type: F32", " }", n) + " }"
    ),
    "tuple literal": lambda n: pbtxt(
        'opcode: "custom-call" custom_call_target: "t" shape { element_type: F32 } literal { '
        + nest("shape { element_type: TUPLE } tuple_literals { ", "shape { element_type: F32 } f32s: 1", " }", n)
        + " }"
    ),
    "physical shape": lambda n: pbtxt(
        'opcode: "parameter" shape { '
        + nest(
            "element_type: F32 dimensions: 1 layout { dim_level_types: DIM_COMPRESSED physical_shape { ",
            "element_type: F32",
            " } }",
            n,
        )
        + " }"
    ),
}


def proto_of_nested_tuple(depth: int) -> bytes:
    """The same module as NESTED_PBTXT["tuple"], with the numbers of hlo.proto."""
    scalar, is_tuple = b"\x10\x0b", b"\x10\x0d"
    openings, size = [], len(scalar)
    for _ in range(depth):
        openings.append(is_tuple + b"\x22" + varint(size))
        size += len(openings[-1])
    shape = b"".join(reversed(openings)) + scalar
    instruction = field(1, b"x") + field(2, b"parameter") + field(3, shape)
    return field(1, b"m") + field(2, b"main") + field(3, field(1, b"main") + field(2, instruction))


def gzip_of_blanks(mebibytes: int) -> bytes:
    """One member, whose checksum is wrong: nothing should read that far."""
    packer = zlib.compressobj(wbits=-zlib.MAX_WBITS)
    piece = packer.compress(b" " * MEBIBYTE) + packer.flush(zlib.Z_FULL_FLUSH)
    header = gzip.compress(b"", mtime=0)[:10]
    return header + piece * mebibytes + packer.flush() + struct.pack("<II", 0, mebibytes * MEBIBYTE % 2**32)


class Limits(ShellTest):
    def write(self, content: str | bytes) -> None:
        (self.folder / "input").write_bytes(content.encode() if isinstance(content, str) else content)

    def expect(self, command: str, status: int, message: str = "") -> str:
        cap = f"ulimit -v {CAP_KIB}; " if can_cap_memory() else ""
        with self.subTest(command=command):
            done = self.shell(f"{cap}hlotool {command}")
            self.assertIn(message, done.stderr[-100_000:])
            self.assertEqual(done.returncode, status, done.stderr[-1000:])
        return done.stderr

    def expect_of_every_reader(self, status_of_judges: int, message: str) -> None:
        for command in JUDGES + OTHER_READERS:
            self.expect(f"{command} input", status_of_judges if command in JUDGES else 2, message)

    def test_file_size(self) -> None:
        self.skip_without_memory_cap()
        self.prepare(f"truncate -s {2**31 + 1} input")
        self.expect_of_every_reader(2, "limit of 2 GiB")
        self.expect("verify < input", 2, "limit of 2 GiB")

    def test_unzipped_size(self) -> None:
        self.skip_without_memory_cap()
        self.write(gzip_of_blanks(2049))
        self.expect_of_every_reader(2, "limit of 2 GiB")
        noise = gzip.compress(random.Random(0).randbytes(MEBIBYTE), mtime=0)
        member = gzip.compress(b" " * (16 * MEBIBYTE), mtime=0)
        for name, zipped in {
            "its stated size has wrapped": gzip_of_blanks(4097),
            "many members": member * 129,
            "its start is hardly compressed": noise * 40 + member * 129,
        }.items():
            with self.subTest(name):
                self.write(zipped)
                self.expect("verify input", 2, "limit of 2 GiB")

    def test_gzip_that_only_looks_too_large(self) -> None:
        comment = b"// " + random.Random(0).randbytes(3 * MEBIBYTE).hex().encode()
        module = b" " * (20 * MEBIBYTE) + entry("x = f32[] parameter(0)").encode() + comment
        half = len(module) // 2
        for zipped in [
            gzip.compress(module),
            gzip.compress(module) + bytes(512),
            gzip.compress(module[:half]) + gzip.compress(module[half:]),
        ]:
            self.write(zipped)
            self.expect("verify input", 0)

    def test_nesting(self) -> None:
        forms = {"text": NESTED_TEXT, "pbtxt": NESTED_PBTXT, "proto": {"tuple": proto_of_nested_tuple}}
        for form, kinds in forms.items():
            for kind, make in kinds.items():
                with self.subTest(form=form, kind=kind):
                    self.write(make(256))
                    self.expect("parse input", 0)
                    for depth in TOO_DEEP:
                        self.write(make(depth))
                        self.expect("verify input", 1, "256 levels")
                        self.expect("stats input", 2, "256 levels")

    def test_nesting_by_implied_shapes(self) -> None:
        sends = [f"x{i + 1} = () send(x{i}, t)" for i in range(100_000)]
        self.write(entry("t = token[] after-all()", "x0 = f32[] constant(0)", *sends))
        self.expect("verify input", 1, "error[")

    def test_short_text_that_stands_for_much(self) -> None:
        sharding = "{devices=[1023,1025]<=[1023,1025]T(1,0) last_tile_dim_replicate shard_as %d}"
        self.write(entry(*(f"x{i} = f32[1023] parameter({i}), sharding={sharding % i}" for i in range(200))))
        self.expect("verify input", 0)
        self.write(entry(f"x = f32[1048576{',1' * 100}] constant(0)"))
        self.assertIn("constant(0)", self.shell("hlotool parse input | head -c 2000").stdout)
        self.write(entry("t = (f32[]) parameter(0)", f"x = f32[] negate(t{'#0' * 50_000})"))
        self.expect("verify input", 1, "error[")

    def test_shape_size(self) -> None:
        for shape in ["pred[4294967296,4294967296]", "f32[4611686018427387904]", "f32[9223372036854775808]"]:
            with self.subTest(shape):
                self.write(entry(f"x = {shape} parameter(0)"))
                self.expect("verify input", 1, "64")
                for command in OTHER_READERS:
                    self.expect(f"{command} input", 2, "64")
                self.expect(f"split --shape '{shape}' --num-splits 1", 2, "64")
        self.write(pbtxt('opcode: "parameter" shape { element_type: F32 dimensions: [4294967296, 4294967296] }'))
        self.expect("verify input", 1, "64")

    def test_shards(self) -> None:
        tiles = "{devices=[1024,1025]<=[1049600]}"
        self.write(entry(f"x = u8[1024,1025] parameter(0), sharding={tiles}"))
        self.prepare(f"{ARRAYS} sparse x.npy '|u1' 1024,1025")
        for command in [
            "split --shape 'u8[1024,1025]' --num-splits 1024,1025",
            f"split --shape 'u8[1024,1025]' --sharding '{tiles}'",
            "concat --shape 'u8[1,1]' --num-concats 4294967296,4294967296",
            "split input --output 0 --num-splits 1024,1025",
            "split input --from-sharding",
            "concat input --from-sharding",
            "split x.npy --num-splits 1024,1025 -o shards",
            "concat x.npy x.npy --num-concats 1024,1025 -o y.npy",
        ]:
            self.expect(command, 2, "limit of 1048576")
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["input", "x.npy"])

    def test_expanded_devices(self) -> None:
        count = 10**12
        self.write(entry("x = f32[] parameter(0)", f"y = f32[] collective-broadcast(x), replica_groups=[1,{count}]<=[{count}]"))
        self.expect("parse input --to json", 2, "limit of 1048576")
        self.prepare(f"{ARRAYS} npy x.npy '|u1' 2")
        copies = f"{{devices=[2,{count}]<=[{2 * count}] last_tile_dim_replicate}}"
        self.expect(f"split x.npy --sharding '{copies}' -o shards", 2, "limit of 1048576")

    def test_memory_of_run(self) -> None:
        self.skip_without_memory_cap()
        for module in [
            entry("one = f32[] constant(1)", "y = f32[1073741825] broadcast(one), dimensions={}"),
            entry("x = f32[1073741825] parameter(0)"),
            entry("a = f32[600000000] parameter(0)", "b = f32[600000000] parameter(1)", "y = f32[600000000] add(a, b)"),
        ]:
            self.write(module)
            self.expect("run input --random-arguments 1", 2, "--max-memory")
        self.write(entry("x = f32[1000] parameter(0)"))
        self.expect("run input --random-arguments 1 --max-memory 3999", 2, "--max-memory")
        self.expect("run input --random-arguments 1 --max-memory 4000", 0)

    def test_diff_holds_one_pair_of_modules(self) -> None:
        self.skip_without_memory_cap()
        for side, op in [("old", "negate"), ("new", "abs")]:
            self.write(entry("x = f32[] parameter(0)", f"y = f32[] {op}(x)") + f"// {'x' * 4 * MEBIBYTE}\n")
            self.prepare(f"mkdir {side}; cp input {side}.hlo; for i in {{1..24}}; do ln {side}.hlo {side}/$i.hlo; done")
        for form, mark in [("text", " abs, in main"), ("json", '"opcode": "abs"')]:
            done = self.shell(f"ulimit -v {CAP_KIB // 8}; hlotool diff old new --format {form}")
            self.assertEqual((done.returncode, done.stdout.count(mark)), (1, 24), done.stderr)

    def test_errors_shown(self) -> None:
        self.write(entry("x = f32[2] parameter(0)", *(f"y{i} = f32[3] negate(x)" for i in range(100_000))))
        self.assertEqual(self.expect("verify input", 1, "99980 more").count("error["), 20)
        self.assertEqual(self.expect("verify input --max-errors 3", 1, "--max-errors").count("error["), 3)
        self.assertEqual(self.expect("stats input", 2, "99980 more").count("error["), 20)


if __name__ == "__main__":
    main(__doc__)
