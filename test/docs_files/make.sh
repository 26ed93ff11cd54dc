# Fills the working folder with the files that the commands in the docs and in --help name.
here=$(dirname "$0")
arrays=$here/../cases/shards/inputs/arrays.py

ln -s "$here/../../examples" examples
mkdir models dump old_dump new_dump
cp "$here/model.hlo" model.hlo
cp "$here/../cases/stablehlo/inputs/mixed.jaxexport" model.jaxexport
cp model.hlo before.hlo
cp model.hlo models/
sed 's/constant(2)/constant(3)/' model.hlo > after.hlo
hlotool parse model.hlo --to proto -o model.pb
cp model.pb module_0001.jit_step.before_optimizations.hlo.pb
hlotool parse model.hlo --to pbtxt | sed '/name: "dot.7"/,/operand_ids/s/operand_ids: .*/operand_ids: 99/' > damaged.pbtxt
hlotool check-support -q model.hlo --backend tpu --write-baseline accepted.toml

for stage in before cpu_after; do
  hlotool parse model.hlo --strip sharding -o dump/module_0001.jit_step.${stage}_optimizations.txt
done
cp before.hlo old_dump/module_0001.jit_step.cpu_after_optimizations.txt
cp after.hlo new_dump/module_0001.jit_step.cpu_after_optimizations.txt

"$arrays" npy weights.npy '<f4' 4,6
"$arrays" npy x.npy '<f4' 5,7
cp x.npy a.npy
cp x.npy b.npy
"$arrays" safetensors model.safetensors lm_head.weight:BF16:2:5,7 lm_head.bias:BF16:2:5

mkdir llama
echo '{"vocab_size": 7}' > llama/config.json
"$arrays" safetensors llama/model.safetensors model.embed_tokens.weight:BF16:2:7,4 model.norm.weight:BF16:2:4 \
  model.layers.0.self_attn.q_proj.weight:BF16:2:192,4 model.layers.0.self_attn.{k,v}_proj.weight:BF16:2:64,4 \
  model.layers.0.self_attn.o_proj.weight:BF16:2:4,192 model.layers.0.mlp.{gate_proj,up_proj}.weight:BF16:2:6,4 \
  model.layers.0.mlp.down_proj.weight:BF16:2:4,6
hlotool split weights.npy --num-splits 2,2 -o shards
