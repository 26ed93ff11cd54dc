#!/usr/bin/env python3
"""Runs each command on extreme modules of two sizes, ten times apart, and fails if CPU time or
memory grows much faster than the input.

Each module is also read in the other forms, of which bytecode needs jaxlib."""

from __future__ import annotations

import argparse
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Callable

from generate import generate

ROOT = Path(__file__).resolve().parents[1]
COMMANDS = [
    "verify {0}",
    "parse {0}",
    "parse --strip layout {0}",
    "parse --to json {0}",
    "parse --to proto -o /dev/null {0}",
    "check-support --backend all {0}",
    "stats {0}",
    "diff {0} {0}",
    "extract --computation main {0}",
    "graph {0}",
    "split {0} --output 0 --num-splits {1}",
    "concat {0} --parameter 0 --num-concats {1}",
    # Under this limit the transformer is planned and refused; running it would take hours.
    "run {0} --random-arguments 1 --max-memory 256MiB",
    "run {0} --random-arguments 1 --max-memory 256MiB --first-nan",
    "compare {0} {0} --max-memory 256MiB",
    "parse --to stablehlo {0}",
    "stats --live-at-peak --collectives --device tpu-v5e {0}",
    "legalize --backend tenstorrent --partial {0}",
    "report --backend tpu -o /dev/null {0}",
]
FORMS = ["proto", "pbtxt", "stablehlo", "bytecode"]
# A larger input falls out of the processor's caches, so ten times the work takes somewhat longer.
MOST_GROWTH = 25
LEAST_SECONDS = 0.02


def entry(lines: list[str]) -> str:
    return "ENTRY main {\n  x0 = f32[4] parameter(0)\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def layers(kilobytes: int) -> str:
    return generate(kilobytes * 1000 // (len(generate(200)) // 200))


def chain(count: int) -> str:
    return entry([f"x{i + 1} = f32[4] negate(x{i})" for i in range(count)])


def bitcasts(count: int) -> str:
    """Without layouts each becomes a transposition and a reshape, so every instruction is rewritten."""
    shapes = ["f32[2,2]{0,1}", "f32[4]{0}"]
    return entry([f"x{i + 1} = {shapes[i % 2]} bitcast(x{i})" for i in range(count)])


def wide_tuple(count: int) -> str:
    operands = ", ".join(f"x{i + 1}" for i in range(count))
    return entry([*(f"x{i + 1} = f32[4] negate(x0)" for i in range(count)), f"t = tuple({operands})"])


def call_chain(count: int) -> str:
    def body(i: int) -> str:
        op = f"call(p), to_apply=c{i - 1}.0" if i else "negate(p)"
        return f"c{i}.0 {{\n  p = f32[4] parameter(0)\n  r = f32[4] {op}\n}}\n"

    return "".join(map(body, range(count))) + entry([f"r = f32[4] call(x0), to_apply=c{count - 1}.0"])


def constant(count: int) -> str:
    return entry([f"c = f32[{count}] constant({{{', '.join(str(i % 997 / 8) for i in range(count))}}})"])


def errors(count: int) -> str:
    slips = ["f32[5] negate(x0)", "f32[4] negat(x0)", "f32[4] negate(x0"]
    return entry([f"x{i + 1} = {slips[i % len(slips)]}" for i in range(count)])


INPUTS: dict[str, tuple[Callable[[int], str], int]] = {
    "layers": (layers, 40_000),
    "chain": (chain, 10**5),
    "bitcasts": (bitcasts, 10**5),
    "tuple": (wide_tuple, 10**5),
    "calls": (call_chain, 10**5),
    "constant": (constant, 10**6),
    "errors": (errors, 10**5),
}


def measure(command: list[str]) -> tuple[float, float, int]:
    """CPU seconds, peak MiB and exit status. GNU time keeps this script's memory out of the peak."""
    timed = ["/usr/bin/time", "-f", "%U %S %M", *command]
    done = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    user, system, kib = map(float, done.stderr.splitlines()[-1].split())
    return user + system, kib / 1024, done.returncode


def grows_in_step(name: str, label: str, commands: list[list[str]]) -> bool:
    """Prints the row of a command on a small input and on a large one."""
    small, large = map(measure, commands)
    if large[0] > MOST_GROWTH * max(small[0], LEAST_SECONDS):
        large = measure(commands[1])  # A virtual machine can be slow to hand out fresh memory.
    is_good = large[0] <= MOST_GROWTH * max(small[0], LEAST_SECONDS) and large[1] <= MOST_GROWTH * small[1]
    is_good &= {small[2], large[2]} <= {0, 1, 2}
    print(
        f"| {name} | {label} | {large[2]} | {small[0]:.2f}, {large[0]:.2f} | {small[1]:.0f}, {large[1]:.0f} |"
        + ("" if is_good else " FAILED"),
        flush=True,
    )
    return is_good


def convert(hlotool: str, text: str, form: str, path: Path) -> bool:
    """False if the module cannot be had in that form."""
    command = [hlotool, "parse", "--to", "stablehlo" if form == "bytecode" else form]
    done = subprocess.run(command, input=text.encode(), capture_output=True)
    data = done.stdout
    if form == "bytecode" and done.returncode == 0:
        from jaxlib.mlir.dialects import stablehlo

        data = stablehlo.serialize_portable_artifact_str(data.decode(), stablehlo.get_current_version())
    path.write_bytes(data)
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="*", default=list(INPUTS), help=f"any of {', '.join(INPUTS)}")
    parser.add_argument("--hlotool", default=str(ROOT / "build/hlotool"))
    parser.add_argument("--times", type=int, default=1, help="multiply both sizes by this")
    parser.add_argument("--forms", nargs="*", choices=FORMS, default=FORMS)
    args = parser.parse_args()

    verdicts = []
    print("| Input | Command | Exit | CPU, s | Peak, MiB |\n|---|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        paths = [Path(scratch, name) for name in ("small", "large")]
        for name in args.inputs:
            make, size = INPUTS[name]
            texts = [make(size * args.times // divisor) for divisor in (10, 1)]
            for path, text in zip(paths, texts, strict=True):
                path.write_text(text)
            counts = "2,1" if make is layers else "2"
            for job in COMMANDS:
                commands = [[args.hlotool, *shlex.split(job.format(path, counts))] for path in paths]
                verdicts.append(grows_in_step(name, f"`{job.replace(' {0}', '').format('', counts)}`", commands))
            for form in args.forms:
                if all(convert(args.hlotool, text, form, path) for text, path in zip(texts, paths, strict=True)):
                    commands = [[args.hlotool, "verify", str(path)] for path in paths]
                    verdicts.append(grows_in_step(name, f"`verify`, as {form}", commands))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
