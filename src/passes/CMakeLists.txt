hlotool_library(passes USES hlotool_loader hlotool_printer hlotool_rewrite hlotool_evaluate hlotool_toml)
hlotool_embed_toml(hlotool_passes BuiltInBackends backends/*.toml)
hlotool_embed_toml(hlotool_passes SharedBackendFiles backends/shared/*.toml)
hlotool_embed_toml(hlotool_passes BuiltInDevices devices/*.toml)
