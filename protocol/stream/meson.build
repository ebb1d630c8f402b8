library_sources += files('frame_binary.c', 'frame_json.c', 'interest.c', 'likeness.c', 'picture.c', 'stream.c')
