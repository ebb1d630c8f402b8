library_sources += files('frame_binary.c', 'frame_json.c', 'interest.c', 'likeness.c', 'picture.c', 'stream.c')
library_sources += files('replica.c', 'replica_binary.c')
