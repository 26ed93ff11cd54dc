"""One step of a tiny language model, with top-p sampling. Needs JAX. Writes model.mlir."""

from pathlib import Path

import jax
import jax.numpy as jnp

Weights = dict[str, jax.Array]


@jax.named_scope("attention")
def attend(x: jax.Array, qkv: jax.Array) -> jax.Array:
    q, k, v = jnp.split(x @ qkv, 3, axis=-1)
    return jax.nn.softmax(q @ k.T / 8) @ v


@jax.named_scope("top_p")
def nucleus(odds: jax.Array) -> jax.Array:
    ranked = -jnp.sort(-odds)
    least = jnp.min(jnp.where(jnp.cumsum(ranked) - ranked < 0.9, ranked, 1))
    return jnp.where(odds >= least, odds, 0)


def next_token(weights: Weights, tokens: jax.Array) -> jax.Array:
    x = weights["embedding"][tokens]
    x += attend(x, weights["qkv"])
    with jax.named_scope("mlp"):
        x += jax.nn.gelu(x @ weights["up"]) @ weights["down"]
    return nucleus(jax.nn.softmax(weights["embedding"] @ x[-1]))


# Shapes are enough: lowering needs neither the weights nor the chip.
sizes = {"embedding": (256, 64), "qkv": (64, 192), "up": (64, 256), "down": (256, 64)}
weights = {name: jax.ShapeDtypeStruct(size, jnp.float32) for name, size in sizes.items()}
lowered = jax.jit(next_token).lower(weights, jax.ShapeDtypeStruct((32,), jnp.int32))

if __name__ == "__main__":
    Path("model.mlir").write_text(lowered.as_text(debug_info=True), encoding="utf-8")
