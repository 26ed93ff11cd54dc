"""Assertions for a project's tests. One that fails shows the tool's own report."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from hlotool._commands import check_support, stats
from hlotool._models import Model
from hlotool._program import Option, Value

__all__ = ["assert_collectives", "assert_supported", "assert_within"]

__tracebackhide__ = True  # pytest then shows the caller's line, and not ours.


def _budgets(limits: Mapping[str, str | float]) -> list[str]:
    return [f"{name.replace('_', '-')}={limit}" for name, limit in limits.items()]


def assert_supported(
    model: Model, backend: Value | Sequence[Value], *, device: Value | None = None, **options: Option
) -> None:
    """The backend refuses nothing in the model. The options are those of `check_support`."""
    result = check_support(model, backend, device=device, **options)
    if not result.ok:
        raise AssertionError(result.text)


def assert_collectives(model: Model, **counts: int) -> None:
    """A compiled model runs each kind that is named exactly so often: `all_gather=0, all_reduce=2`."""
    if not counts:
        raise TypeError("name a kind of collective and its count, such as all_gather=0")
    result = stats(model, collectives=True, max=_budgets(counts))
    wrong = [
        f"{budget['name']}: expected {budget['limit']}, found {budget['value']}\n"
        for budget in result.json["budgets"]
        if budget["value"] != budget["limit"]
    ]
    if wrong or not result.ok:
        raise AssertionError("".join(wrong) + "\n" + result.text)


def assert_within(model: Model, *, against: Model | None = None, **budgets: str | float) -> None:
    """The model keeps to budgets such as `peak_memory="16GiB"` or, against an older model, `flops="+5%"`."""
    if not budgets:
        raise TypeError('name a budget, such as peak_memory="16GiB"')
    result = stats(model, against=against, by="source", max=_budgets(budgets))
    if not result.ok:
        raise AssertionError(result.text)
