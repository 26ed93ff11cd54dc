#!/usr/bin/env python3
"""The Python package, without JAX; with_jax.py tries the wheel on JAX's own objects."""

import gc
import gzip
import os
import sys
import tempfile
from pathlib import Path
from unittest import mock

from harness.case import ROOT
from harness.script import ShellTest, main

sys.path.insert(0, str(ROOT / "python"))
import hlotool  # noqa: E402

EXAMPLES = ROOT / "examples"
LOOP = EXAMPLES / "loop.hlo"
ONE_SUM = """HloModule m, num_partitions=2
sum { a = f32[] parameter(0)  b = f32[] parameter(1)  ROOT s = f32[] add(a, b) }
ENTRY main {
  x = f32[4] parameter(0)
  ROOT y = f32[4] all-reduce(x), channel_id=1, replica_groups={{0,1}}, use_global_device_ids=true, to_apply=sum
}
"""


class Package(ShellTest):
    def test_every_form_of_a_model(self):
        text = LOOP.read_text()
        flops = hlotool.stats(LOOP).flops
        self.assertGreater(flops, 0)
        for model in (str(LOOP), text, "\ufeff" + text.replace("\n", "\r\n"), text.encode(), gzip.compress(text.encode())):
            self.assertEqual(hlotool.stats(model).flops, flops)
        self.assertEqual(hlotool.stats("ENTRY e { x = f32[3] parameter(0) y = negate(x) }").flops, 3)
        with self.assertRaisesRegex(TypeError, "a dict is not a model"):
            hlotool.verify({})

    def test_a_path_may_look_like_an_option_or_like_text(self):
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)
        for name in ("-q.hlo", "{a} é.hlo"):
            Path(name).write_text(ONE_SUM)
            self.assertEqual(hlotool.verify(name).json["inputs"][0]["name"], name)

    def test_verify(self):
        result = hlotool.verify((EXAMPLES / "mismatch.hlo").read_text())
        self.assertFalse(result)
        first = result.findings[0]
        self.assertEqual((first.file, first.line, first.code), ("model", 7, "dot-contracting-size"))
        self.assertIn(" --> model:7:20", str(result))

    def test_no_answer_is_an_error(self):
        for call, message in [
            (lambda: hlotool.verify("missing.hlo"), "missing.hlo: No such file"),
            (lambda: hlotool.check_support(EXAMPLES / "mismatch.hlo", "tpu"), "dot-contracting-size"),
            (lambda: hlotool.check_support(LOOP, "tpuu"), "did you mean `tpu`"),
            (lambda: hlotool.stats(LOOP, colectives=True), "did you mean `--collectives`"),
        ]:
            with self.subTest(message), self.assertRaisesRegex(hlotool.Error, message):
                call()

    def test_check_support(self):
        result = hlotool.check_support(EXAMPLES / "embedding.hlo", backend=["habana", "xla-cpu"])
        self.assertFalse(result.ok)
        first = result.findings[0]
        self.assertEqual((first.backend, first.verdict, first.source), ("habana", "unsupported", "examples/generate.py:16"))
        self.assertEqual(hlotool.check_support(LOOP, "xla-cpu").findings, [])

    def test_a_legalized_model_is_a_model(self):
        legal = hlotool.legalize(LOOP, "tenstorrent", check=True)
        self.assertEqual((legal.ok, legal.rewrites[0]["subject"], legal.left), (True, "while", []))
        self.assertIn("while unrolled", legal.text)
        self.assertTrue(hlotool.compare(LOOP, legal).ok)
        self.assertNotEqual(hlotool.diff(LOOP, legal).changes, [])
        legal.save(self.folder / "legal.hlo")
        self.assertTrue(hlotool.diff(legal, self.folder / "legal.hlo").ok)

    def test_what_legalize_cannot_fix(self):
        stuck = hlotool.legalize(LOOP, "tenstorrent", max_unroll=2)
        self.assertEqual((stuck.ok, stuck.module, stuck.left[0]["subject"]), (False, None, "while"))
        with self.assertRaisesRegex(hlotool.Error, "wrote no module"):
            stuck.save(self.folder / "legal.hlo")
        self.assertEqual(list(self.folder.iterdir()), [])
        self.assertIn(b"while(", hlotool.legalize(LOOP, "tenstorrent", max_unroll=2, partial=True).module)

    def test_compare_names_the_culprit(self):
        result = hlotool.compare(LOOP, LOOP.read_text().replace(" divide(", " multiply(", 1), seed=3)
        self.assertFalse(result.ok)
        self.assertEqual(result.difference["culprit"]["instruction"]["op"], "multiply")

    def test_names_stay_text_in_a_notebook(self):
        model = 'ENTRY e { x = f32[4] parameter(0)\n y = sine(x), metadata={op_name="<b>\\"&"} }'
        self.assertIn("&lt;b&gt;", hlotool.check_support(model, "habana")._repr_html_())
        page = hlotool.report(model, "habana", against=model)
        self.assertEqual(page._repr_html_().count("<"), 2)
        page.save(self.folder / "page.html")
        self.assertRegex((self.folder / "page.html").read_text(encoding="utf-8"), "(?i)^<!doctype html>")

    def test_no_file_is_left(self):
        with mock.patch.object(tempfile, "tempdir", str(self.folder)):
            result = hlotool.compare(ONE_SUM, ONE_SUM)
            self.assertNotEqual(list(self.folder.iterdir()), [])
            del result
            gc.collect()
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_assert_supported(self):
        hlotool.testing.assert_supported(LOOP, backend="xla-cpu")
        with self.assertRaises(AssertionError) as failed:
            hlotool.testing.assert_supported(EXAMPLES / "embedding.hlo", backend="habana")
        report = self.shell(f"hlotool check-support {EXAMPLES}/embedding.hlo --backend habana").stdout
        self.assertEqual(str(failed.exception), report.rstrip())

    def test_assert_collectives(self):
        self.assertEqual(hlotool.stats(ONE_SUM).collectives, {"all-reduce": 1})
        hlotool.testing.assert_collectives(ONE_SUM, all_gather=0, all_reduce=1)
        for count in (0, 2):
            with self.assertRaisesRegex(AssertionError, f"all-reduce: expected {count}, found 1"):
                hlotool.testing.assert_collectives(ONE_SUM, all_reduce=count)
        with self.assertRaisesRegex(hlotool.Error, "all-gather"):
            hlotool.testing.assert_collectives(ONE_SUM, all_gathr=0)
        with self.assertRaisesRegex(hlotool.Error, "partition"):
            hlotool.testing.assert_collectives(EXAMPLES / "sharded.hlo", all_gather=0)

    def test_assert_within(self):
        hlotool.testing.assert_within(LOOP, against=LOOP, flops="+0", peak_memory="1MiB")
        with self.assertRaisesRegex(AssertionError, "flops"):
            hlotool.testing.assert_within(LOOP, flops=1)


if __name__ == "__main__":
    main(__doc__)
