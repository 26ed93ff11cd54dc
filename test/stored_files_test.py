#!/usr/bin/env python3
"""The files that the first release stored still open, and its JSON fields are all still there."""

from __future__ import annotations

import json
import shutil

from harness.case import ROOT
from harness.script import ShellTest, main

VALID = "inputs/{embedding,loop,mlp,sharded}.hlo"
WORDING = {"message", "help"}


class StoredFiles(ShellTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "test/stored", self.folder, dirs_exist_ok=True)

    def assert_holds(self, new, old, path):
        """The new JSON may have more fields, and other wording."""
        self.assertIsInstance(new, type(old), path)
        if isinstance(old, dict):
            for key in old:
                self.assertIn(key, new, path)
                if key not in WORDING:
                    self.assert_holds(new[key], old[key], f"{path}.{key}")
        elif isinstance(old, list):
            self.assertEqual(len(new), len(old), path)
            for i, item in enumerate(old):
                self.assert_holds(new[i], item, f"{path}[{i}]")
        else:
            self.assertEqual(new, old, path)

    def test_answers(self):
        records = [json.loads(line) for line in (self.folder / "answers.jsonl").read_text().splitlines()]
        self.assertTrue(records)
        for record in records:
            with self.subTest(record["command"]):
                done = self.shell(f"hlotool {record['command']}")
                self.assertEqual(done.returncode, record["status"], done.stderr)
                self.assert_holds(json.loads(done.stdout), record["json"], "")

    def test_baseline_accepts_all_that_it_did(self):
        check = f"hlotool check-support {VALID} --backend inputs/chip.toml,habana --fail-on caveat --format json"
        self.assertEqual(self.shell(check).returncode, 1)
        self.prepare(f"{check} --baseline baseline.toml | jq -e '.stale == []'")

    def test_fingerprints(self):
        self.prepare(f"for m in {VALID}; do hlotool parse $m --fingerprint; done | cmp - fingerprints.txt")

    def test_shards_join(self):
        self.prepare("hlotool concat grid | cmp - inputs/array.npy")
        self.prepare("hlotool concat sharded -o joined.safetensors")
        self.prepare("hlotool split joined.safetensors --num-splits 2,1 -o again; cmp {again,sharded}/shard-00001.npy")


if __name__ == "__main__":
    main(__doc__)
