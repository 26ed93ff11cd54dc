#!/usr/bin/env python3
"""The installed wheel on JAX's own objects, and the tutorial. scripts/test-wheel runs this in a new environment."""

import inspect
import json
import os
import re
import shutil
import sys
from pathlib import Path

import hlotool
import jax
import jax.numpy as jnp
import numpy as np
from harness.case import ROOT
from harness.script import ShellTest, main
from harness.transcripts import expect_transcript, transcripts_in
from jax.sharding import Mesh, NamedSharding, PartitionSpec

jax.config.update("jax_num_cpu_devices", 4)
WEIGHTS = np.random.default_rng(0).normal(size=(64, 64)).astype("float32")


def ranked(x):
    return jnp.sort(x @ WEIGHTS)


def python_blocks(page):
    return re.findall(r"^```python\n(.*?)^```", page, re.M | re.S)


class Wheel(ShellTest):
    def test_it_stands_without_the_checkout(self):
        for path in (hlotool.__file__, hlotool.find_binary(), shutil.which("hlotool")):
            self.assertTrue(Path(path).is_relative_to(sys.prefix), path)
        self.assertTrue(Path(hlotool.__file__).with_name("py.typed").exists())
        self.assertRegex(self.shell(f"PATH= {sys.executable} -m hlotool --version").stdout, r"^hlotool \d")

    def test_each_stage_has_its_python_lines_and_constants(self):
        x = jnp.ones((4, 64))
        lowered = jax.jit(ranked).lower(x)
        line = f"{os.path.abspath(__file__)}:{inspect.getsourcelines(ranked)[1] + 1}"
        for model in (lowered, lowered.compile(), jax.export.export(jax.jit(ranked))(x)):
            with self.subTest(type(model).__name__):
                first = hlotool.check_support(model, backend="neuron-trn2").findings[0]
                self.assertEqual((first.verdict, first.source), ("unsupported", line))
                self.assertTrue(hlotool.compare(lowered, model))
        self.assertGreaterEqual(hlotool.stats(lowered.compile()).flops, 2 * 4 * 64 * 64)
        with self.assertRaisesRegex(TypeError, r"\.lower\(x\)"):
            hlotool.verify(jax.jit(ranked))

    def test_a_compiled_model_is_what_jax_shows(self):
        compiled = jax.jit(lambda x: jax.lax.fori_loop(0, 5, lambda _, y: y @ y, x)).lower(WEIGHTS).compile()
        # as_text() sorts the keys of a backend_config, and the printer that keeps constants cannot.
        for change in hlotool.diff(compiled, compiled.as_text()).changes:
            self.assertEqual((change["kind"], [one["what"] for one in change["differences"]]), ("changed", ["backend_config"]))
            self.assertEqual(*(json.loads(change["differences"][0][side]) for side in ("before", "after")))

    def test_collectives(self):
        x = jax.device_put(WEIGHTS, NamedSharding(Mesh(jax.devices(), "data"), PartitionSpec("data")))
        lowered = jax.jit(jnp.sum).lower(x)
        hlotool.testing.assert_collectives(lowered.compile(), all_gather=0, all_reduce=1)
        self.assertTrue(hlotool.compare(lowered, lowered.compile()))
        with self.assertRaisesRegex(hlotool.Error, "partition"):
            hlotool.testing.assert_collectives(lowered, all_reduce=0)

    def test_the_page_on_python(self):
        (self.folder / "example.py").write_text(python_blocks((ROOT / "docs/python.md").read_text())[0])
        self.prepare("python example.py; test -s report.html")

    def test_the_tutorial(self):
        page = (ROOT / "docs/tutorial.md").read_text()
        shutil.copy(ROOT / "examples/next_token.py", self.folder)
        (self.folder / "test_next_token.py").write_text(python_blocks(page)[0])
        self.assertGreater(len(transcripts_in(page)), 5)
        os.environ["COLUMNS"] = "80"
        for block in transcripts_in(page):
            expect_transcript(self, block)


if __name__ == "__main__":
    main(__doc__)
