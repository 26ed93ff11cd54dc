#!/usr/bin/env python3
"""The shortcuts of the StableHLO reader change nothing that it reports.

The plain way is forced from outside: a line that ends in a space is never repeated, a file that ends in a comment is
never imported while it is read, and a pipe is never mapped into memory."""

import json
import random
import re

from harness.case import ROOT
from harness.script import ShellTest, main

T = "tensor<4x4xf32>"
LAYER = [
    f"stablehlo.dot_general {{a}}, %arg0, contracting_dims = [1] x [0] : ({T}, {T}) -> {T}",
    f"stablehlo.constant dense<2.5> : {T}",
    f"stablehlo.add {{a}}, {{b}} : {T}",
    f"stablehlo.multiply {{a}}, {{a}} : {T}",
    f"stablehlo.transpose {{a}}, dims = [1, 0] : ({T}) -> {T}",
    f'stablehlo.subtract {{b}}, {{a}} {{{{mhlo.frontend_attributes = {{{{note = "%arg0, %arg0"}}}}}}}} : {T}',
    f'"stablehlo.reverse"({{a}}) <{{{{dimensions = array<i64: 1>}}}}> : ({T}) -> {T}',
    f"call @double({{b}}) : ({T}) -> {T}",
    f"stablehlo.pad {{a}}, %arg1, low = [1, 0], high = [-1, 0], interior = [0, 0] : ({T}, tensor<f32>) -> {T}",
]
SLIPS = [
    (r"%\d+(?= [:{]|,|\))", "%arg1"),
    (r"%\d+(?= [:{]|,|\))", "%99999"),
    (r"%\d+(?= [:{]|,|\))", "%arg0#1"),
    (r"^    %\d+", "    %0"),
    (r"4x4", "4x5"),
    (r"\[1", "[2"),
    (r"(?<!=) loc\(.*", ""),
    (r"#loc\d+\)$", "#loc99999)"),
    (r"\)$", ""),
    (r" : ", "\n : "),
    (r"^#loc\d+", "#loc3"),
    (r"\.py\":", '.py";'),
    (r"$", " // %0, %1"),
]


def model(count, ops=LAYER):
    lines = [
        '#loc1 = loc("x")',
        "module @m {",
        f"  func.func private @double(%arg0: {T}) -> {T} {{",
        f"    %0 = stablehlo.add %arg0, %arg0 : {T}",
        f"    return %0 : {T}",
        "  }",
        f"  func.func @main(%arg0: {T} loc(#loc1), %arg1: tensor<f32>) -> {T} {{",
    ]
    for n in range(count):
        a, b = (f"%{n - back}" if n >= back else "%arg0" for back in (1, 2))
        lines.append(f"    %{n} = {ops[n % len(ops)].format(a=a, b=b)} loc(#loc{2 * n + 3})")
    lines += [f"    return %{count - 1} : {T}", "  }", "}"]
    for n in range(count):
        lines += [f'#loc{2 * n + 2} = loc("m.py":{n + 1}:4)', f'#loc{2 * n + 3} = loc("layer{n}/op"(#loc{2 * n + 2}))']
    return lines


def function(name, *body, argument=T, after=""):
    return [f"  func.func {name}(%arg0: {argument}) -> {argument} {{", *body, f"    return %0 : {argument}", f"  }}{after}"]


def calls(callee):
    return f"    %0 = call @{callee}(%arg0) : ({T}) -> {T}"


ABS = f"    %0 = stablehlo.abs %arg0 : {T}"
MAIN, OUTER = function("public @main", calls("outer")), function("private @outer", calls("inner"))
INNER = function("private @inner", ABS)
MESH = ['  sdy.mesh @mesh = <["x"=2]>']
SHARDED = function("private @inner", f'    %0 = sdy.sharding_constraint %arg0 <@mesh, [{{"x"}}, {{}}]> : {T}')
ERF = f'    %0 = stablehlo.composite "chlo.erf" %arg0 {{decomposition = @inner}} : ({T}) -> {T}'
OPEN = "tensor<?xf32>"
# The ops of a module, and the status of `verify` on it.
LAYOUTS = {
    "callees first": (INNER + OUTER + MAIN, 0),
    "callers first": (MAIN + OUTER + INNER, 0),
    "the entry in the middle": (INNER + MAIN + OUTER, 0),
    "an unused function last": (INNER + OUTER + MAIN + function("private @unused", ABS), 0),
    "no main": (OUTER + INNER, 0),
    "a mesh first": (MESH + MAIN + OUTER + SHARDED, 0),
    "a mesh last": (SHARDED + OUTER + MAIN + MESH, 0),
    "a function that only stands for an op": (INNER + function("public @main", ERF), 0),
    "an open size": (function("public @main", ABS.replace(T, OPEN), argument=OPEN), 0),
    "attributes after the entry": (function("@main", ABS, after=' {res_attrs = [{mhlo.sharding = "{replicated}"}]}'), 0),
    "an entry that ends on another level": (MAIN[:-1] + ["}"] + OUTER + INNER, 0),
    "a function that calls the entry": (function("@main", ABS) + function("private @outer", calls("main")), 0),
    "an unused cycle": (INNER + function("private @loop", calls("loop"), calls("inner").replace("%0", "%1")) + function("@main", ABS), 0),
    "two entries": (MAIN + OUTER + INNER + MAIN, 1),
    "a cycle": (function("private @inner", calls("outer")) + OUTER + MAIN, 1),
    "a missing callee": (OUTER + MAIN, 1),
    "a name defined twice": (INNER + INNER + OUTER + MAIN, 1),
    "an op after the return": (INNER + OUTER + MAIN[:-1] + [ABS.replace("%0", "%1"), "  }"], 1),
    "a wrong result": ([line.replace(f"-> {T} {{", "-> tensor<f32> {") for line in function("@main", ABS)], 1),
}


class Shortcuts(ShellTest):
    def expect_the_same_both_ways(self, lines):
        text = "\n".join(lines) + "\n"
        (self.folder / "quick.mlir").write_text(text)
        (self.folder / "plain.mlir").write_text(text.replace("\n", " \n") + "// plain")
        for command in ("hlotool parse --to json 2>/dev/null", "hlotool verify --format json"):
            quick, plain = self.shell(f"{command} < quick.mlir"), self.shell(f"cat plain.mlir | {command}")
            self.assertIn(quick.returncode, (0, 1, 2))
            self.assertEqual(quick.returncode, plain.returncode)
            self.assertTrue(quick.stdout == plain.stdout, command)
        return quick.returncode

    def test_a_large_valid_model(self):
        lines = model(6000)
        self.assertGreater(sum(map(len, lines)), 1 << 20)
        self.assertEqual(self.expect_the_same_both_ways(lines), 0)

    def test_each_layout_of_a_large_module(self):
        for name, (ops, status) in LAYOUTS.items():
            with self.subTest(name):
                self.assertEqual(self.expect_the_same_both_ways(["module {", "//" + " " * 300_000, *ops, "}"]), status)

    def test_large_bytecode(self):
        # A section for the versions of dialects, which nothing reads. Its size is a number of three bytes.
        size = 100_000
        padding = b"\x07" + (size << 3 | 4).to_bytes(3, "little") + bytes(size)
        files = sorted((ROOT / "test/cases/stablehlo/inputs").glob("*.mlirbc"))
        self.assertGreater(len(files), 4)
        for file in files:
            (self.folder / "large").write_bytes(file.read_bytes() + padding)
            with self.subTest(file.name):
                small, large = (self.shell(f"hlotool parse < {path}") for path in (file, "large"))
                self.assertIn("ENTRY", small.stdout)
                self.assertEqual((large.stdout, large.stderr), (small.stdout, small.stderr))

    def test_models_with_slips(self):
        choose = random.Random(20)
        statuses = set()
        for count in [40] * 60 + [1500] * 15:
            lines = model(count)
            pattern, slip = choose.choice(SLIPS)
            places = [n for n, line in enumerate(lines) if n > 6 and re.search(pattern, line)]
            for n in choose.sample(places, 2):
                lines[n] = re.sub(pattern, slip, lines[n], count=1)
            with self.subTest(count=count, slip=slip):
                statuses.add(self.expect_the_same_both_ways(lines))
        self.assertGreater(len(statuses), 1)

    def test_a_repeated_mistake_is_shown_on_each_of_its_lines(self):
        lines = model(12, [f"stablehlo.transpose %arg0, dims = [1, 1] : ({T}) -> {T}"])
        (self.folder / "m.mlir").write_text("\n".join(lines))
        findings = json.loads(self.shell("hlotool verify m.mlir --format json").stdout)["inputs"][0]["findings"]
        self.assertEqual([found["position"]["line"] for found in findings], list(range(8, 20)))
        for place in (found["position"] for found in findings):
            self.assertIn("[1, 1]", lines[place["line"] - 1][place["column"] - 1 : place["end_column"] - 1])


if __name__ == "__main__":
    main(__doc__)
