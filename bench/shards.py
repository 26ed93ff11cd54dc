#!/usr/bin/env python3
"""Times split and concat of a large array, and of a checkpoint, against copying the bytes written."""

from __future__ import annotations

import argparse
import filecmp
import json
import math
import os
import random
import shlex
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
COLUMNS = 16384
ROWS_PER_MIB = (1 << 20) // (4 * COLUMNS)
TARGET = 1.5


class Job(NamedTuple):
    command: list[str]
    result: Path
    original: Path | None = None  # What the result must equal.


class Cost(NamedTuple):
    wall: float
    cpu: float
    peak_mib: float


def write_array(path: Path, mebibytes: int, fortran_order: bool) -> None:
    shape = (mebibytes * ROWS_PER_MIB, COLUMNS)
    header = repr({"descr": "<f4", "fortran_order": fortran_order, "shape": shape})[:-1] + ", }"
    generator = random.Random(1)
    with path.open("wb") as file:
        file.write(b"\x93NUMPY\1\0\x76\0" + header.ljust(0x75).encode() + b"\n")
        for _ in range(mebibytes):
            file.write(generator.randbytes(1 << 20))
        os.fsync(file.fileno())


def write_checkpoint(folder: Path, mebibytes: int) -> None:
    """Layers of a Llama with 8 key-value heads, in files of one layer each."""
    hidden, inner = 2048, 8192
    shapes = {
        "input_layernorm": [hidden],
        **{f"self_attn.{name}_proj": [hidden if name in "qo" else 512, hidden] for name in "qkvo"},
        **{f"mlp.{name}_proj": [inner, hidden] for name in ("gate", "up")},
        "mlp.down_proj": [hidden, inner],
    }
    generator = random.Random(1)
    folder.mkdir()
    written, layer = 0, 0
    while written < mebibytes << 20:
        tensors = {f"model.layers.{layer}.{name}.weight": shape for name, shape in shapes.items()}
        if layer == 0:
            tensors["model.embed_tokens.weight"] = [32003, hidden]
        header, end = {}, 0
        for name, shape in tensors.items():
            begin, end = end, end + 2 * math.prod(shape)
            header[name] = {"dtype": "BF16", "shape": shape, "data_offsets": [begin, end]}
        text = json.dumps(header).encode()
        with (folder / f"model-{layer:05}.safetensors").open("wb") as file:
            file.write(len(text).to_bytes(8, "little") + text)
            for done in range(0, end, 1 << 20):
                file.write(generator.randbytes(min(1 << 20, end - done)))
            os.fsync(file.fileno())
        written, layer = written + end, layer + 1


def checkpoint_jobs(hlotool: str, whole: Path, count: int) -> dict[str, Job]:
    copy, ranks = whole.with_name("copy"), whole.with_name("ranks")
    plan = ["--plan", str(ROOT / "examples/llama.toml"), "--ranks", str(count)]
    return {
        "cp -r --reflink=never": Job(["cp", "-r", "--reflink=never", str(whole), str(copy)], copy),
        "split": Job([hlotool, "split", str(whole), *plan, "-o", str(ranks)], ranks),
        "split again": Job([hlotool, "split", str(ranks), "--ranks", "2", "-o", str(copy)], copy),
        "concat": Job([hlotool, "concat", str(ranks), "-o", str(copy)], copy, whole),
    }


def is_same(a: Path, b: Path) -> bool:
    return all(is_same(file, b / file.name) for file in a.iterdir()) if a.is_dir() else filecmp.cmp(a, b, False)


def measure(job: Job) -> Cost:
    # Freeing the previous result's pages is no part of the job.
    if job.result.is_dir():
        shutil.rmtree(job.result)
    job.result.unlink(missing_ok=True)
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(job.command[0], job.command, os.environ), 0)
    wall = time.perf_counter() - start
    if status != 0:
        sys.exit(f"failed: {shlex.join(job.command)}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def array_jobs(hlotool: str, whole: Path, count: int) -> dict[str, Job]:
    copy, shards = whole.with_name("copy.npy"), whole.with_name("shards")
    jobs = {"cp --reflink=never": Job(["cp", "--reflink=never", str(whole), str(copy)], copy)}
    for name, counts in (("outer", f"{count},1"), ("inner", f"1,{count}")):
        split = [hlotool, "split", str(whole), "--num-splits", counts, "-o", str(shards)]
        jobs[f"split, {name}"] = Job(split, shards)
        jobs[f"concat, {name}"] = Job([hlotool, "concat", str(shards), "-o", str(copy)], copy, whole)
    return jobs


def summarize(runs: list[Cost]) -> tuple[float, float, float]:
    walls = [run.wall for run in runs]
    return min(walls), statistics.median(walls), statistics.median(run.cpu for run in runs)


def report(costs: dict[str, list[Cost]]) -> bool:
    """The best runs count too, since a slow median of cp would hide a slow hlotool."""
    rows = {name: summarize(runs) for name, runs in costs.items()}
    copy = next(iter(rows.values()))
    print("| Job | Best, s | To cp | Median, s | To cp | Median CPU, s | To cp |\n|---" + "|--:" * 6 + "|")
    for name, row in rows.items():
        print(f"| {name} |", *(f"{ours:.2f} | {ours / base:.2f} |" for ours, base in zip(row, copy)))
    print(f"At most {max(run.peak_mib for runs in costs.values() for run in runs):.0f} MiB of memory.\n")
    return all(best <= TARGET * copy[0] and median <= TARGET * copy[1] for best, median, _ in rows.values())


def compare(jobs: dict[str, Job], runs: int) -> bool:
    costs: dict[str, list[Cost]] = {name: [] for name in jobs}
    for run in range(runs):
        for name, job in jobs.items():
            costs[name].append(measure(job))
            if run == 0 and job.original and not is_same(job.original, job.result):
                sys.exit(f"{name} did not restore {job.original.name}")
    return report(costs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hlotool", type=Path, default=ROOT / "build/hlotool")
    parser.add_argument("--mebibytes", type=int, default=1024)
    parser.add_argument("--checkpoint-mebibytes", type=int, default=2048)
    parser.add_argument("--shards", type=int, default=8)
    parser.add_argument("--fortran-order", action="store_true")
    parser.add_argument("--runs", type=int, default=9)
    parser.add_argument("--folder", default=tempfile.gettempdir(), help="where the files go")
    args = parser.parse_args()
    if not args.hlotool.is_file():
        parser.error(f"{args.hlotool} is not built")
    needed = 4 * max(args.mebibytes, args.checkpoint_mebibytes)
    if shutil.disk_usage(args.folder).free < needed << 20:
        parser.error(f"{args.folder} needs {needed} MiB of free space")

    hlotool = str(args.hlotool.resolve())
    with tempfile.TemporaryDirectory(dir=args.folder) as scratch:
        write_array(whole := Path(scratch, "whole.npy"), args.mebibytes, args.fortran_order)
        array_is_fast = compare(array_jobs(hlotool, whole, args.shards), args.runs)
    with tempfile.TemporaryDirectory(dir=args.folder) as scratch:
        write_checkpoint(whole := Path(scratch, "model"), args.checkpoint_mebibytes)
        checkpoint_is_fast = compare(checkpoint_jobs(hlotool, whole, args.shards), args.runs)
    if not (array_is_fast and checkpoint_is_fast):
        sys.exit(f"slower than {TARGET} times the copy")


if __name__ == "__main__":
    main()
