"""Every command that writes, for the tests that hold all of them to one rule."""

from __future__ import annotations

from harness.case import ROOT

ARRAYS = ROOT / "test/cases/shards/inputs/arrays.py"
COMPILER = ROOT / "test/harness/compiler.sh"
FAULTY = ROOT / "test/harness/has_negate.sh"
MODULE = """HloModule m
ENTRY main {
  x = f32[4,4] parameter(0)
  ROOT y = f32[4,4] negate(x)
}
"""
# Each of these takes the path to write next.
FILE_WRITERS = [
    "parse model.hlo -o",
    "parse model.hlo --to proto -o",
    "parse model.hlo --to json -o",
    "verify model.hlo -o",
    "verify model.hlo --format sarif -o",
    "check-support model.hlo --backend xla-cpu -o",
    "check-support model.hlo --backend xla-cpu --write-baseline",
    f"probe model.hlo --test {COMPILER} -o",
    "legalize model.hlo --backend xla-cpu -q -o",
    "report model.hlo -o",
    "stats model.hlo -o",
    "diff model.hlo model.hlo --format json -o",
    "extract model.hlo --instruction y -o",
    "graph model.hlo -o",
    "split model.hlo --output 0 --num-splits 2,1 -o",
    "concat model.hlo --parameter 0 --num-concats 2,1 -o",
    "concat shards -o",
    "generate man -o",
]
FOLDER_WRITERS = [
    "split x.npy --num-splits 2,2 -o",
    "run model.hlo --random-arguments 2 -o",
]
# These write only a finding: compare when its answer is no, and reduce whenever it has got further.
FINDING_WRITERS = [
    "compare model.hlo <(sed s/negate/abs/ model.hlo) -o",
    f"reduce model.hlo --test {FAULTY} -o",
]
