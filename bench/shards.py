#!/usr/bin/env python3
"""Times split and concat of a large array against copying its file."""

from __future__ import annotations

import argparse
import filecmp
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


class Cost(NamedTuple):
    wall: float
    cpu: float


def write_array(path: Path, mebibytes: int, fortran_order: bool) -> None:
    shape = (mebibytes * ROWS_PER_MIB, COLUMNS)
    header = repr({"descr": "<f4", "fortran_order": fortran_order, "shape": shape})[:-1] + ", }"
    generator = random.Random(1)
    with path.open("wb") as file:
        file.write(b"\x93NUMPY\1\0\x76\0" + header.ljust(0x75).encode() + b"\n")
        for _ in range(mebibytes):
            file.write(generator.randbytes(1 << 20))
        os.fsync(file.fileno())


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
    return Cost(wall, usage.ru_utime + usage.ru_stime)


def make_jobs(hlotool: str, whole: Path, count: int) -> dict[str, Job]:
    copy, shards = whole.with_name("copy.npy"), whole.with_name("shards")
    jobs = {"cp --reflink=never": Job(["cp", "--reflink=never", str(whole), str(copy)], copy)}
    for name, counts in (("outer", f"{count},1"), ("inner", f"1,{count}")):
        split = [hlotool, "split", str(whole), "--num-splits", counts, "-o", str(shards)]
        jobs[f"split, {name}"] = Job(split, shards)
        jobs[f"concat, {name}"] = Job([hlotool, "concat", str(shards), "-o", str(copy)], copy)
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
    return all(best <= TARGET * copy[0] and median <= TARGET * copy[1] for best, median, _ in rows.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hlotool", type=Path, default=ROOT / "build/hlotool")
    parser.add_argument("--mebibytes", type=int, default=1024)
    parser.add_argument("--shards", type=int, default=8)
    parser.add_argument("--fortran-order", action="store_true")
    parser.add_argument("--runs", type=int, default=9)
    parser.add_argument("--folder", default=tempfile.gettempdir(), help="where the files go")
    args = parser.parse_args()
    if not args.hlotool.is_file():
        parser.error(f"{args.hlotool} is not built")
    if shutil.disk_usage(args.folder).free < (4 * args.mebibytes) << 20:
        parser.error(f"{args.folder} needs {4 * args.mebibytes} MiB of free space")

    with tempfile.TemporaryDirectory(dir=args.folder) as scratch:
        whole = Path(scratch, "whole.npy")
        write_array(whole, args.mebibytes, args.fortran_order)
        jobs = make_jobs(str(args.hlotool.resolve()), whole, args.shards)
        costs: dict[str, list[Cost]] = {name: [] for name in jobs}
        for run in range(args.runs):
            for name, job in jobs.items():
                costs[name].append(measure(job))
                is_checked = run == 0 and name.startswith("concat")
                if is_checked and not filecmp.cmp(whole, job.result, shallow=False):
                    sys.exit(f"{name} did not restore the array")
    if not report(costs):
        sys.exit(f"slower than {TARGET} times the copy")


if __name__ == "__main__":
    main()
