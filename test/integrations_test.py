#!/usr/bin/env python3
"""The steps of the GitHub Action, and the pre-commit hooks."""

import re
import shlex
import shutil

from harness.case import ROOT
from harness.script import ShellTest, main


class Action(ShellTest):
    def step(self, name, **inputs):
        variables = " ".join(f"INPUT_{key.upper()}={shlex.quote(value)}" for key, value in inputs.items())
        return self.shell(f"GITHUB_OUTPUT=output GITHUB_STEP_SUMMARY=summary {variables} {ROOT}/scripts/github-action {name}")

    def setUp(self):
        super().setUp()
        (self.folder / "my models/deep").mkdir(parents=True)
        shutil.copy(ROOT / "examples/embedding.hlo", self.folder / "my models/deep/a.hlo")

    def test_a_refusal_is_annotated_and_summed_up(self):
        done = self.step("check", files="my models/**/*.hlo\n", backend="habana")
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertIn("::error file=examples/generate.py,line=16", done.stdout)
        self.assertIn("unsupported", (self.folder / "summary").read_text())

    def test_inputs_become_options(self):
        self.prepare("hlotool check-support my*/deep/a.hlo --backend habana --write-baseline 'known faults.toml'")
        files = "my models/deep/a.hlo"
        self.assertEqual(self.step("check", files=files, backend="habana", baseline="known faults.toml").returncode, 0)
        self.assertEqual(self.step("check", files=files, backend="tpu", device="tpu-v5e", fail_on="unknown").returncode, 0)
        self.assertIn("--nonsense", self.step("check", files=files, backend="tpu", args="--all\n--nonsense\n").stderr)

    def test_a_glob_without_a_match_does_not_pass(self):
        done = self.step("check", files="my models/deep/a.hlo\n*.mlir", backend="xla-cpu")
        self.assertEqual(done.returncode, 2)
        self.assertIn("*.mlir", done.stderr)

    def test_it_builds_only_where_none_is_installed(self):
        self.assertEqual(self.step("locate").returncode, 0)
        self.assertFalse((self.folder / "output").exists())
        tools = "bash dirname find sort xargs cat sha256sum uname"
        self.prepare(f"mkdir bin; ln -s $(which {tools}) bin; PATH=$PWD/bin GITHUB_OUTPUT=output {ROOT}/scripts/github-action locate")
        self.assertRegex((self.folder / "output").read_text(), r"^key=hlotool-.*-[0-9a-f]{64}\n$")

    def test_every_input_reaches_the_script(self):
        action, script = (ROOT / "action.yml").read_text(), (ROOT / "scripts/github-action").read_text()
        declared = re.findall(r"^  ([a-z-]+):$", action.split("\nruns:")[0], re.M)
        passed = dict(re.findall(r"(INPUT_\w+): \$\{\{ inputs\.([a-z-]+) }}", action))
        self.assertEqual(sorted(passed.values()), sorted(declared))
        self.assertEqual(set(passed), set(re.findall(r"INPUT_\w+", script)))


class Hooks(ShellTest):
    def test_they_take_every_form(self):
        hooks = re.findall(r"entry: (.*)\n.*\n  files: (.*)", (ROOT / ".pre-commit-hooks.yaml").read_text())
        self.assertEqual(len(hooks), 2)
        inputs = ROOT / "test/cases/stablehlo/inputs"
        files = [str(ROOT / "examples/mlp.hlo"), *(f"{inputs}/mixed.{end}" for end in ("mlir", "mlirbc", "jaxexport"))]
        for entry, pattern in hooks:
            self.assertEqual([file for file in [*files, "a.py"] if re.search(pattern, file)], files)
            self.prepare(f"{entry} {'--backend xla-cpu' * ('support' in entry)} {shlex.join(files)}")


if __name__ == "__main__":
    main(__doc__)
