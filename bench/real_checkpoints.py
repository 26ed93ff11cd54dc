#!/usr/bin/env python3
"""Splits real checkpoints from Hugging Face. Checks that they come back unchanged, that the safetensors
library opens every rank, and that one attention layer computed rank by rank equals the whole layer.

Needs numpy, ml_dtypes, safetensors and huggingface_hub.
"""

import argparse
import filecmp
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import ml_dtypes  # noqa: F401  (It teaches NumPy bfloat16.)
import numpy as np
from huggingface_hub import snapshot_download
from safetensors.numpy import load_file

ROOT = Path(__file__).resolve().parent.parent
HEAD = 64
TOLERANCE = 1e-9  # Of the largest value, in float64.

Weights = dict[str, Any]


def attend(q: Any, k: Any, v: Any) -> Any:
    q, k, v = (x.reshape(len(x), -1, HEAD).swapaxes(0, 1) for x in (q, k, v))
    k, v = (np.repeat(x, len(q) // len(x), axis=0) for x in (k, v))
    scores = q @ k.swapaxes(1, 2) / np.sqrt(HEAD)
    weights = np.tril(np.exp(scores - scores.max(-1, keepdims=True)))
    return (weights / weights.sum(-1, keepdims=True) @ v).swapaxes(0, 1).reshape(q.shape[1], -1)


def gpt2_attention(weights: Weights, x: Any) -> Any:
    qkv = x @ weights["h.0.attn.c_attn.weight"] + weights["h.0.attn.c_attn.bias"]
    return attend(*np.split(qkv, 3, axis=1)) @ weights["h.0.attn.c_proj.weight"]


def llama_attention(weights: Weights, x: Any) -> Any:
    q, k, v, o = (weights[f"model.layers.0.self_attn.{name}_proj.weight"].astype(np.float64).T for name in "qkvo")
    return attend(x @ q, x @ k, x @ v) @ o


class Model(NamedTuple):
    repository: str
    plan: str
    ranks: int
    width: int
    attention: Callable[[Weights, Any], Any]
    bias: str | None = None


def check(hlotool: Path, model: Model, scratch: Path) -> bool:
    source = Path(snapshot_download(model.repository, allow_patterns=["model.safetensors", "config.json", "*.txt"]))
    ranks, back = scratch / "ranks", scratch / "back"
    plan = ROOT / "examples" / model.plan
    subprocess.run([hlotool, "split", source, "--plan", plan, "--ranks", str(model.ranks), "-o", ranks], check=True)
    subprocess.run([hlotool, "concat", ranks, "-o", back], check=True)
    names = [path.relative_to(source) for path in source.rglob("*") if path.is_file()]
    is_restored = all(filecmp.cmp(source / name, back / name, shallow=False) for name in names)

    x = np.random.default_rng(1).normal(size=(5, model.width)) / 10
    whole = load_file(source / "model.safetensors")
    shards = [load_file(path) for path in sorted(ranks.glob("rank-*.safetensors"))]
    expected = model.attention(whole, x) + (whole[model.bias] if model.bias else 0)
    summed = sum(model.attention(shard, x) for shard in shards) + (shards[-1][model.bias] if model.bias else 0)
    error = np.abs(summed - expected).max() / np.abs(expected).max()
    print(f"{model.repository} on {len(shards)} ranks: restored {is_restored}; attention is off by {error:.1e}")
    return bool(is_restored and error <= TOLERANCE)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hlotool", type=Path, default=ROOT / "build/hlotool")
    hlotool = parser.parse_args().hlotool
    models = [
        Model("openai-community/gpt2", "gpt2.toml", 4, 768, gpt2_attention, "h.0.attn.c_proj.bias"),
        Model("HuggingFaceTB/SmolLM2-135M-Instruct", "llama.toml", 3, 576, llama_attention),
    ]
    verdicts = []
    for model in models:
        with tempfile.TemporaryDirectory() as scratch:
            verdicts.append(check(hlotool, model, Path(scratch)))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
