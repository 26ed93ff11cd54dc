hlotool_library(report USES hlotool_passes hlotool_printer hlotool_sharding)
hlotool_embed(hlotool_report ErrorPages docs/errors/*.md)
hlotool_embed(hlotool_report PageFiles src/report/html/page/*)
