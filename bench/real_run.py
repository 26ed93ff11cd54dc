#!/usr/bin/env python3
"""Times `hlotool run` on GPT-2 with its real weights: beside XLA's CPU backend, which compiles and runs
the same module, and on eight simulated devices beside one.

Needs jax, safetensors and huggingface_hub. The weights take 0.5 GB of the temporary folder.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec
from real_exports import ROOT, TOLERANCE, gpt2_logits, gpt2_weights

DEVICES = 8
MOST_FOR_DEVICES = 1.5


def best_seconds(job: Callable[[], object], runs: int) -> float:
    def once() -> float:
        start = time.perf_counter()
        job()
        return time.perf_counter() - start

    return min(once() for _ in range(runs))


def lower(arguments: Any, shardings: Any = None) -> Any:
    jax.clear_caches()  # Or only the first run would compile.
    options = {"in_shardings": shardings, "out_shardings": shardings[1]} if shardings else {}
    return jax.jit(gpt2_logits, keep_unused=True, **options).lower(*arguments)


def xla_seconds(arguments: Any) -> float:
    lowered = lower(arguments)
    start = time.perf_counter()
    lowered.compile()(*arguments).block_until_ready()
    return time.perf_counter() - start


def by_batch_and_columns(weights: dict[str, Any]) -> Any:
    """The batch in eight, and each feed-forward layer in two, so that every layer has a collective."""
    mesh = Mesh(np.reshape(jax.devices(), (DEVICES // 2, 2)), ("data", "model"))
    specs = {"mlp.c_fc.weight": (None, "model"), "mlp.c_fc.bias": ("model",), "mlp.c_proj.weight": ("model",)}
    cuts = {name: NamedSharding(mesh, PartitionSpec(*specs.get(name.split(".", 2)[-1], ()))) for name in weights}
    return cuts, NamedSharding(mesh, PartitionSpec(("data", "model")))


def with_result_by_batch(text: str) -> str:
    """XLA's text does not say how the result is sharded, and `run` needs that to join it."""
    end = text.index("\n", text.index("  ROOT ", text.index("\nENTRY ")))
    return f"{text[:end]}, sharding={{devices=[{DEVICES},1,1]<=[{DEVICES}]}}{text[end:]}"


def hlotool_seconds(hlotool: Path, text: str, files: list[Path], logits: Any, runs: int) -> float:
    module, results = files[0].with_name("module"), files[0].with_name("results")
    module.write_text(text)
    command: list[Path | str] = [hlotool, "run", module, *files, "-o", results]
    seconds = best_seconds(lambda: subprocess.run(command, check=True), runs)
    if not np.abs(np.load(results / "result-0.npy") - logits).max() <= TOLERANCE * np.abs(logits).max():
        sys.exit("the logits differ from XLA's")
    return seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hlotool", type=Path, default=ROOT / "build/hlotool")
    parser.add_argument("--length", type=int, default=64, help=f"the tokens in each of {DEVICES} sequences")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    jax.config.update("jax_num_cpu_devices", DEVICES)

    weights = gpt2_weights()
    arguments = (weights, np.random.default_rng(1).integers(50257, size=(DEVICES, args.length), dtype=np.int32))
    xla = min(xla_seconds(arguments) for _ in range(args.runs))
    whole = lower(arguments)
    logits = np.asarray(whole.compile()(*arguments))
    texts = [
        whole.as_text(),
        whole.compile().as_text(),
        with_result_by_batch(lower(arguments, by_batch_and_columns(weights)).compile().as_text()),
    ]
    with tempfile.TemporaryDirectory() as scratch:
        arrays = jax.tree.leaves(arguments)
        files = [Path(scratch, f"{i}.npy") for i in range(len(arrays))]
        for file, array in zip(files, arrays, strict=True):
            np.save(file, array)
        lowered, one, many = (hlotool_seconds(args.hlotool, text, files, logits, args.runs) for text in texts)
    print(f"As lowered: {lowered:.2f} s. XLA compiles and runs it in {xla:.2f} s.")
    print(f"As compiled: {one:.2f} s on one device, and {many:.2f} s on {DEVICES}, or {many / one:.2f} times as long.")
    return 0 if lowered <= xla and many <= MOST_FOR_DEVICES * one else 1


if __name__ == "__main__":
    sys.exit(main())
