library_sources += files('decode.c', 'file.c', 'json/check.c', 'json/digits.c', 'json/parse.c', 'json/print.c')
library_sources += files('lines.c', 'rpc.c')
library_sources += files('levels/level_file.c', 'levels/rig.c', 'levels/rig_schemas.c')
library_sources += files('hashes_file.c', 'inputs_file.c', 'line_file.c', 'results.c')
