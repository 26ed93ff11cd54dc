#!/usr/bin/env python3
"""Compares `hlotool run` with the ops' definitions, on seeded random configurations."""

from __future__ import annotations

import argparse
import cmath
import itertools
import math
import random
import struct
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

Index = tuple[int, ...]
HLOTOOL = Path("build/hlotool")


def indices(dims: Iterable[int]) -> Iterable[Index]:
    return itertools.product(*map(range, dims))


def listed(items: Iterable[object], separator: str = ",") -> str:
    return separator.join(map(str, items))


@dataclass
class Array:
    type: str
    dims: Sequence[int]
    at: dict[Index, complex]

    @staticmethod
    def of(element_type: str, dims: Sequence[int], element: Callable[..., complex]) -> Array:
        return Array(element_type, dims, {index: element(*index) for index in indices(dims)})

    def shape(self) -> str:
        return f"{self.type}[{listed(self.dims)}]"

    def literal(self, index: Index = ()) -> str:
        if len(index) < len(self.dims):
            return "{" + listed(self.literal((*index, i)) for i in range(self.dims[len(index)])) + "}"
        value = self.at[index]
        return f"({value.real}, {value.imag})" if self.type.startswith("c") else str(value.real)


class LinearKernels(unittest.TestCase):
    def setUp(self) -> None:
        self.random = random.Random(1)

    def array(self, element_type: str, dims: Sequence[int]) -> Array:
        imaginary = 1j if element_type.startswith("c") else 0
        return Array.of(
            element_type, dims, lambda *_: self.random.randint(-4, 4) + imaginary * self.random.randint(-4, 4)
        )

    def check(self, opcode: str, operands: list[Array], attributes: str, *expected: Array) -> None:
        lines = [f"x{i} = {x.shape()} constant({x.literal()})" for i, x in enumerate(operands)]
        shape = expected[0].shape() if len(expected) == 1 else f"({listed(x.shape() for x in expected)})"
        lines.append(f"y = {shape} {opcode}({listed(f'x{i}' for i in range(len(operands)))}), {attributes}")
        for i, array in enumerate(expected):
            pick = "copy(y)" if len(expected) == 1 else f"get-tuple-element(y), index={i}"
            lines += [f"y{i} = {array.shape()} {pick}", f"z{i} = c128[{listed(array.dims)}] convert(y{i})"]
        lines.append(f"ROOT all = tuple({listed(f'z{i}' for i in range(len(expected)))})")
        module = "HloModule m\nENTRY main {\n" + "\n".join(lines) + "\n}\n"
        with tempfile.TemporaryDirectory() as folder:
            run = subprocess.run([HLOTOOL, "run", "-", "-o", folder], input=module, text=True, capture_output=True)
            self.assertEqual(run.returncode, 0, run.stderr + module)
            for i, array in enumerate(expected):
                data = Path(folder, f"result-{i}.npy").read_bytes()
                elements = struct.iter_unpack("<dd", data[10 + int.from_bytes(data[8:10], "little") :])
                found = [complex(*parts) for parts in elements]
                self.assertEqual(len(found), len(array.at), module)
                for actual, (index, wanted) in zip(found, array.at.items()):
                    self.assertAlmostEqual(actual, wanted, msg=f"result {i} at {index} of\n{module}")

    def test_dot(self) -> None:
        for element_type in ["f32", "f64", "bf16", "c64", "c128", "s16", "s64"] * 4:
            b, m, k, n = (self.random.choice([0, 1, 2, 3, 5, 9, 9]) for _ in range(4))
            x, y = self.array(element_type, [k, b, m]), self.array(element_type, [n, k, b])
            product = Array.of(
                element_type, [b, m, n], lambda h, i, j: sum(x.at[c, h, i] * y.at[j, c, h] for c in range(k))
            )
            roles = "lhs_batch_dims={1}, lhs_contracting_dims={0}, rhs_batch_dims={2}, rhs_contracting_dims={1}"
            self.check("dot", [x, y], roles, product)

    def test_wide_dot(self) -> None:
        """Sizes on both sides of the kernel's blocks, with the right factor either way round."""
        for element_type, m, k, n in [("f32", 4, 1, 32), ("f32", 7, 257, 65), ("f64", 13, 20, 131), ("f32", 6, 3, 128)]:
            x, y = self.array(element_type, [2, m, k]), self.array(element_type, [2, k, n])
            product = Array.of(
                element_type, [2, m, n], lambda h, i, j: sum(x.at[h, i, c] * y.at[h, c, j] for c in range(k))
            )
            turned = Array.of(element_type, [2, n, k], lambda h, j, c: y.at[h, c, j])
            roles = "lhs_batch_dims={0}, lhs_contracting_dims={2}, rhs_batch_dims={0}, rhs_contracting_dims="
            self.check("dot", [x, y], roles + "{1}", product)
            self.check("dot", [x, turned], roles + "{2}", product)

    def test_dot_wraps_and_widens(self) -> None:
        roles = "lhs_contracting_dims={0}, rhs_contracting_dims={0}"
        for operand, value, result, total in [
            ("s8", -100, "s8", 48),
            ("s8", -100, "s32", 30000),
            ("s4", 3, "s4", -5),
            ("pred", 1, "pred", 1),
        ]:
            x = Array.of(operand, [3], lambda _: value)
            self.check("dot", [x, x], roles, Array(result, [], {(): total}))

    def test_ragged_dot(self) -> None:
        sizes, groups = Array.of("s32", [3], lambda g: [2, 0, 3][g]), [0, 0, 2, 2, 2]
        roles = "lhs_contracting_dims={1}, lhs_ragged_dims="
        x, y = self.array("f32", [6, 4]), self.array("f32", [3, 4, 2])
        by_rows = Array.of(
            "f32", [6, 2], lambda i, j: sum(x.at[i, k] * y.at[groups[i], k, j] for k in range(4) if i < 5)
        )
        self.check("ragged-dot", [x, y, sizes], roles + "{0}, rhs_contracting_dims={1}, rhs_group_dims={0}", by_rows)
        x, y = self.array("f32", [4, 6]), self.array("f32", [6, 2])
        by_depth = Array.of(
            "f32", [3, 4, 2], lambda g, i, j: sum(x.at[i, k] * y.at[k, j] for k in range(5) if groups[k] == g)
        )
        self.check("ragged-dot", [x, y, sizes], roles + "{1}, rhs_contracting_dims={0}", by_depth)

    def test_scaled_dot(self) -> None:
        x, y = self.array("f8e4m3fn", [2, 8]), self.array("f8e4m3fn", [8, 3])
        s, t = (Array.of("f8e8m0fnu", dims, lambda i, j: 2.0 ** (i - j)) for dims in ([2, 2], [4, 3]))
        product = Array.of(
            "f32",
            [2, 3],
            lambda i, j: sum(x.at[i, k] * s.at[i, k // 4] * y.at[k, j] * t.at[k // 2, j] for k in range(8)),
        )
        self.check("scaled-dot", [x, y, s, t], "lhs_contracting_dims={1}, rhs_contracting_dims={0}", product)

    def check_convolution(self, element_type: str, rank: int, feature_groups: int, batch_groups: int) -> None:
        def draw(least: int, most: int) -> list[int]:
            return [self.random.randint(least, most) for _ in range(rank)]

        sizes, taps, stride, low, high = draw(3, 6), draw(1, 3), draw(1, 2), draw(-1, 2), draw(-1, 2)
        base, spread, reverse = draw(1, 2), draw(1, 2), draw(0, 1)
        batch, features, columns = (self.random.randint(1, 2) for _ in range(3))
        outputs = columns * feature_groups * batch_groups
        x = self.array(element_type, [features * feature_groups, *sizes, batch * batch_groups])
        kernel = self.array(element_type, [outputs, features, *taps])

        def source(d: int, place: int, tap: int) -> float:
            tap = taps[d] - 1 - tap if reverse[d] else tap
            return (place * stride[d] + tap * spread[d] - low[d]) / base[d]

        def element(b: int, o: int, *place: int) -> complex:
            feature_group, batch_group = o // columns % feature_groups, o // columns % batch_groups
            total: complex = 0
            for f, *tap in indices([features, *taps]):
                where = (feature_group * features + f, *map(source, range(rank), place, tap), batch_group * batch + b)
                total += x.at.get(where, 0) * kernel.at[(o, f, *tap)]
            return total

        room = [(sizes[d] - 1) * base[d] + low[d] + high[d] - (taps[d] - 1) * spread[d] for d in range(rank)]
        places = [max(0, room[d] // stride[d] + 1) for d in range(rank)]
        pad = [f"{a}_{b}" for a, b in zip(low, high)]
        fields = dict(size=taps, stride=stride, pad=pad, lhs_dilate=base, rhs_dilate=spread, rhs_reversal=reverse)
        window = listed((f"{name}={listed(values, 'x')}" for name, values in fields.items() if rank), " ")
        digits = listed(range(rank), "")
        attributes = (
            f"window={{{window}}}, dim_labels=f{digits}b_oi{digits}->bf{digits}, "
            f"feature_group_count={feature_groups}, batch_group_count={batch_groups}"
        )
        self.check("convolution", [x, kernel], attributes, Array.of(element_type, [batch, outputs, *places], element))

    def test_convolution(self) -> None:
        for element_type, rank, groups in itertools.product(["f32", "s32", "c64"], range(4), [(1, 1), (3, 1), (1, 2)]):
            self.check_convolution(element_type, rank, *groups)

    def test_fft(self) -> None:
        def transformed(x: Array, element_type: str, dims: list[int], sign: int) -> Array:
            _, m, n = x.dims

            def element(b: int, u: int, v: int) -> complex:
                turn = sign * 2j * math.pi
                total = sum(x.at[b, i, j] * cmath.exp(turn * (u * i / m + v * j / n)) for i, j in indices([m, n]))
                return total / (m * n) if sign > 0 else total

            return Array.of(element_type, dims, element)

        for m, n in [(1, 1), (2, 8), (3, 7), (5, 12), (4, 17)]:
            dims, kind = [2, m, n], f"fft_length={{{m},{n}}}, fft_type="
            x, real = self.array("c128", dims), self.array("f64", dims)
            half = transformed(real, "c128", [2, m, n // 2 + 1], -1)
            self.check("fft", [x], kind + "FFT", transformed(x, "c128", dims, -1))
            self.check("fft", [x], kind + "IFFT", transformed(x, "c128", dims, 1))
            self.check("fft", [real], kind + "RFFT", half)
            self.check("fft", [half], kind + "IRFFT", real)

    def test_cholesky(self) -> None:
        for element_type, lower in itertools.product(["f64", "c128"], [True, False]):
            noise = self.array(element_type, [2, 4, 4])
            factor = Array.of(element_type, noise.dims, lambda b, i, j: i + 1 if i == j else noise.at[b, i, j] * (j < i))

            def square(b: int, i: int, j: int) -> complex:
                if i != j and (j < i) != lower:
                    return 99  # Must not be read.
                return sum(factor.at[b, i, k] * factor.at[b, j, k].conjugate() for k in range(4))

            adjoint = Array.of(element_type, noise.dims, lambda b, i, j: factor.at[b, j, i].conjugate())
            matrices = Array.of(element_type, noise.dims, square)
            self.check("cholesky", [matrices], f"lower={lower}".lower(), factor if lower else adjoint)

    def test_triangular_solve(self) -> None:
        modes = ["NO_TRANSPOSE", "TRANSPOSE", "ADJOINT"]
        for element_type, mode, (left, lower, unit) in itertools.product(["f64", "c128"], modes, indices([2, 2, 2])):
            a, x = self.array(element_type, [2, 3, 3]), self.array(element_type, [2, 3, 4] if left else [2, 4, 3])
            for b, i in indices([2, 3]):
                a.at[b, i, i] += 9

            def used(b: int, i: int, j: int) -> complex:
                i, j = (i, j) if mode == "NO_TRANSPOSE" else (j, i)
                value = (1 if unit else a.at[b, i, i]) if i == j else a.at[b, i, j] * ((j < i) == lower)
                return value.conjugate() if mode == "ADJOINT" else value

            def product(b: int, i: int, j: int) -> complex:
                return sum(used(b, i, k) * x.at[b, k, j] if left else x.at[b, i, k] * used(b, k, j) for k in range(3))

            flags = f"left_side={bool(left)}, lower={bool(lower)}, unit_diagonal={bool(unit)}".lower()
            self.check("triangular-solve", [a, Array.of(element_type, x.dims, product)], f"{flags}, transpose_a={mode}", x)

    def test_batch_norm(self) -> None:
        dims, attributes = [2, 3, 4], "epsilon=0.5, feature_index=1"
        x, weights, scale, offset = (self.array("f64", d) for d in (dims, dims, [3], [3]))

        def train(x: Array, scale: Array, offset: Array) -> tuple[Array, Array, Array]:
            mean = Array.of("f64", [3], lambda f: sum(x.at[i, f, j] for i, j in indices([2, 4])) / 8)
            variance = Array.of("f64", [3], lambda f: sum((x.at[i, f, j] - mean.at[f,]) ** 2 for i, j in indices([2, 4])) / 8)
            gain = [scale.at[f,] / (variance.at[f,] + 0.5) ** 0.5 for f in range(3)]
            y = Array.of("f64", dims, lambda i, f, j: (x.at[i, f, j] - mean.at[f,]) * gain[f] + offset.at[f,])
            return y, mean, variance

        def slope(array: Array, index: Index) -> float:
            # The complex-step derivative, which is exact to rounding.
            nudged = Array("f64", array.dims, {**array.at, index: array.at[index] + 1e-20j})
            y = train(*(nudged if operand is array else operand for operand in (x, scale, offset)))[0]
            return sum(y.at[i].imag * weights.at[i].real for i in y.at) * 1e20

        y, mean, variance = train(x, scale, offset)
        self.check("batch-norm-training", [x, scale, offset], attributes, y, mean, variance)
        self.check("batch-norm-inference", [x, scale, offset, mean, variance], attributes, y)
        slopes = [Array("f64", a.dims, {i: slope(a, i) for i in a.at}) for a in (x, scale, offset)]
        self.check("batch-norm-grad", [x, scale, mean, variance, weights], attributes, *slopes)

    def test_random_bits(self) -> None:
        # The known answers that the generators' authors give for a zero key and counter.
        for algorithm, after, words in [
            ("rng_three_fry", [0, 1], [0x6B200159, 0x99BA4EFE]),
            ("rng_philox", [0, 1, 0], [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]),
        ]:
            state, new_state = Array.of("u64", [len(after)], lambda _: 0), Array.of("u64", [len(after)], after.__getitem__)
            bits = Array.of("u32", [len(words)], words.__getitem__)
            self.check("rng-bit-generator", [state], f"algorithm={algorithm}", new_state, bits)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hlotool", type=Path, default=HLOTOOL)
    args, rest = parser.parse_known_args()
    HLOTOOL = args.hlotool
    unittest.main(argv=[sys.argv[0], *rest])
