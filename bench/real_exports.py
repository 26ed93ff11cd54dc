#!/usr/bin/env python3
"""Exports GPT-2 through JAX and ResNet-50 through PyTorch, with their real weights, and checks that
hlotool answers on them and computes the frameworks' logits.

Needs jax, flatbuffers, safetensors and huggingface_hub; for ResNet-50 also torch, torchax and transformers.
The exports take 1.2 GB, and go to the folder that is named.
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

ROOT = Path(__file__).resolve().parent.parent
TOLERANCE = 1e-4  # Of the largest logit.
HEADS = 12
LAYERS = 12

Exported = tuple[list[Path], list[Any], Any]  # Files, arguments, and the framework's logits.


def gpt2_logits(weights: dict[str, Any], tokens: Any) -> Any:
    def dense(name: str, x: Any) -> Any:
        return x @ weights[f"{name}.weight"] + weights[f"{name}.bias"]

    def norm(name: str, x: Any) -> Any:
        return jax.nn.standardize(x, epsilon=1e-5) * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    batch, length = tokens.shape
    x = jnp.asarray(weights["wte.weight"])[tokens] + jnp.asarray(weights["wpe.weight"])[:length]
    for layer in (f"h.{i}" for i in range(LAYERS)):
        qkv = dense(f"{layer}.attn.c_attn", norm(f"{layer}.ln_1", x)).reshape(batch, length, 3, HEADS, -1)
        mixed = jax.nn.dot_product_attention(qkv[:, :, 0], qkv[:, :, 1], qkv[:, :, 2], is_causal=True)
        x += dense(f"{layer}.attn.c_proj", mixed.reshape(x.shape))
        x += dense(f"{layer}.mlp.c_proj", jax.nn.gelu(dense(f"{layer}.mlp.c_fc", norm(f"{layer}.ln_2", x))))
    return jnp.einsum("btd,vd->btv", norm("ln_f", x), weights["wte.weight"])


def gpt2_weights() -> dict[str, Any]:
    from huggingface_hub import hf_hub_download
    from safetensors.numpy import load_file

    weights = load_file(hf_hub_download("openai-community/gpt2", "model.safetensors"))
    return {name: array for name, array in weights.items() if not name.endswith(".attn.bias")}  # Those are masks.


def export_gpt2(folder: Path) -> Exported:
    weights = gpt2_weights()
    model = jax.jit(lambda tokens: gpt2_logits(weights, tokens))
    shape = jax.export.symbolic_shape("batch, length", constraints=["length <= 1024"])
    exported = jax.export.export(model, platforms=["cpu", "tpu"])(jax.ShapeDtypeStruct(shape, jnp.int32))
    path = folder / "gpt2.jaxexport"
    path.write_bytes(exported.serialize())
    tokens = np.array([[464, 3139, 286, 4881, 318]], np.int32)  # "The capital of France is"
    return [path], [tokens], np.asarray(model(tokens))


def export_resnet(folder: Path) -> Exported:
    import torch
    import torchax.export
    import transformers

    model = transformers.ResNetForImageClassification.from_pretrained("microsoft/resnet-50", return_dict=True).eval()
    image = torch.randn(1, 3, 224, 224, generator=torch.Generator().manual_seed(0))
    with torch.no_grad():
        logits = model(image).logits.numpy()
    weights, function = torchax.export.exported_program_to_jax(torch.export.export(model, (image,)))
    exported = jax.export.export(jax.jit(lambda x: function(weights, (x,))))(image.numpy())
    text, bytecode = folder / "resnet50.mlir", folder / "resnet50.mlirbc"
    text.write_text(exported.mlir_module())
    bytecode.write_bytes(exported.mlir_module_serialized)
    return [text, bytecode], [image.numpy()], logits


MODELS: dict[str, Callable[[Path], Exported]] = {"gpt2": export_gpt2, "resnet50": export_resnet}


def timed(*command: Any) -> tuple[int, float]:
    start = time.perf_counter()
    status = subprocess.run(command, stdout=subprocess.DEVNULL).returncode
    return status, time.perf_counter() - start


def check(hlotool: Path, path: Path, arguments: list[Path], logits: Any) -> bool:
    support, support_seconds = timed(hlotool, "check-support", path, "--backend", "xla-cpu", "--fail-on", "unknown")
    results = path.with_suffix(".results")
    status, run_seconds = timed(hlotool, "run", path, *arguments, "-o", results)
    error = np.abs(np.load(results / "result-0.npy") - logits).max() / np.abs(logits).max() if status == 0 else np.inf
    print(
        f"{path.name}: {path.stat().st_size / 1e6:.0f} MB; check-support exits with {support} "
        f"in {support_seconds:.2f} s; run takes {run_seconds:.2f} s, and is off by {error:.1e}"
    )
    return bool(support == 0 and error <= TOLERANCE)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", choices=MODELS, action="append")
    parser.add_argument("--hlotool", type=Path, default=ROOT / "build/hlotool")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    print(f"JAX {jax.__version__}")
    verdicts = []
    for name in args.model or MODELS:
        paths, arrays, logits = MODELS[name](args.folder)
        arguments = [args.folder / f"{name}-{i}.npy" for i in range(len(arrays))]
        for argument, array in zip(arguments, arrays, strict=True):
            np.save(argument, array)
        verdicts += [check(args.hlotool, path, arguments, logits) for path in paths]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
