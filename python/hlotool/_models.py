"""What may stand for a model, and its bytes."""

from __future__ import annotations

import os
import sys
from typing import Any, Protocol, Union, runtime_checkable


@runtime_checkable
class Lowered(Protocol):
    """As `jax.jit(f).lower(x)` returns."""

    def as_text(self, *, debug_info: bool) -> str: ...

    def compile(self) -> object: ...


@runtime_checkable
class Compiled(Protocol):
    """As `lowered.compile()` returns."""

    def runtime_executable(self) -> Any: ...


@runtime_checkable
class Exported(Protocol):
    """As `jax.export.export(f)(x)` returns. The result of `legalize` is one too."""

    def serialize(self) -> bytes | bytearray: ...


Model = Union[str, bytes, bytearray, "os.PathLike[str]", Lowered, Compiled, Exported]


def is_path(model: Model) -> bool:
    if isinstance(model, str):
        return "\n" not in model and ("{" not in model or os.path.exists(model))
    return isinstance(model, os.PathLike)


def _text_of(compiled: Compiled) -> str:
    """`as_text()` would leave out large constants, without which the module cannot be run."""
    texts = []
    for module in compiled.runtime_executable().hlo_modules():
        options = sys.modules[type(module).__module__].HloPrintOptions()
        options.print_large_constants = options.print_backend_config = options.print_metadata = True
        texts.append(module.to_string(options))
    return "\n".join(texts)


def contents(model: Model) -> bytes:
    if isinstance(model, (bytes, bytearray)):
        return bytes(model)
    if isinstance(model, str):
        return model.encode(errors="surrogateescape")
    if isinstance(model, Exported):
        return bytes(model.serialize())
    if isinstance(model, Lowered):
        return model.as_text(debug_info=True).encode()
    if isinstance(model, Compiled):
        return _text_of(model).encode()
    raise TypeError(
        f"a {type(model).__name__} is not a model: pass a path, text, bytes, "
        "or one of JAX's lowered, compiled and exported objects, such as jax.jit(f).lower(x)"
    )
