// StableHLO stays StableHLO. In HLO, the name, the Python line and the sharding stay too.
// RUN: hlotool legalize %s --backend chip.toml -q | grep -o 'stablehlo\.[a-z]*' | sort -u
// RUN: hlotool legalize named.hlo --backend chip.toml -q | grep -o 'input_output_alias=.*alias) }\|ROOT.*' | sed 's/(%[^)]*)/(...)/'
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = stablehlo.rsqrt %x : tensor<4xf32>
  return %0 : tensor<4xf32>
}
// FILE: named.hlo
HloModule m, input_output_alias={ {}: (0, {}, may-alias) }
ENTRY main {
  x = f32[4] parameter(0)
  dead = f32[4] tanh(x)
  ROOT scale = f32[4] rsqrt(x), sharding={devices=[2]<=[2]}, metadata={source_file="model.py" source_line=4}
}
// FILE: chip.toml
format = 1
name = "chip"
default.verdict = "supported"
[[rule]]
op = "rsqrt"
verdict = "unsupported"
reason = "Left out."
