#!/usr/bin/env bash
# Wrote this folder, with the first release (commit f1c5e06) as `hlotool`. Its files stand for those
# that users keep, so never write them again with a later one.
set -euo pipefail
cd "$(dirname "$0")"
arrays=../cases/shards/inputs/arrays.py
valid=(inputs/{embedding,loop,mlp,sharded}.hlo)

hlotool check-support -q "${valid[@]}" --backend inputs/chip.toml,habana --write-baseline baseline.toml
for module in "${valid[@]}"; do hlotool parse "$module" --fingerprint; done > fingerprints.txt

$arrays npy inputs/array.npy '>i2' 3,5 F
hlotool split inputs/array.npy --num-splits 2,1 --paddings auto -o grid
$arrays safetensors inputs/weights.safetensors w:BF16:2:4,3
hlotool split inputs/weights.safetensors --sharding '{devices=[2,1,2]<=[4] last_tile_dim_replicate}' -o sharded

# Each line of answers.jsonl is a command line, its exit status and its JSON.
while read -r command; do
  status=0
  answer=$(bash -c "hlotool $command") || status=$?
  jq -c --arg command "$command" --argjson status $status '{$command, $status, json: .}' <<< "$answer"
done > answers.jsonl <<END
check-support ${valid[*]} --backend inputs/chip.toml --format json
check-support inputs/embedding.hlo --backend inputs/chip.toml --baseline baseline.toml --format json
verify inputs/mismatch.hlo inputs/mlp.hlo --format json
stats inputs/loop.hlo --format json
diff inputs/mlp.hlo inputs/embedding.hlo --format json
parse inputs/sharded.hlo --to json
END
