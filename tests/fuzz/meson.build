fuzz_flags = ['-DSOURCE_ROOT="@0@"'.format(meson.project_source_root())] + auth_flags

executable('fuzz-seeds', 'seeds.c', c_args: fuzz_flags, dependencies: internal_dep)

fuzz_support = static_library(
  'fuzz-support',
  files('fuzz.c', 'mutate.c', '../replica/replica.c', '../replica/replica_binary.c'),
  include_directories: includes,
  dependencies: xxhash,
)

# Each target, with the parts of the program that it needs.
fuzz_targets = {
  'levels': [],
  'recordings': [],
  'requests': ['http/handshake', 'http/origin', 'http/reader', 'http/request', 'http/websocket'],
  'snapshots': [],
  'stream': [],
  'tokens': [
    'auth/crypto',
    'auth/jwt',
    'auth/secret_file',
    'cli/declaration',
    'cli/log_filter',
    'cli/options',
    'cli/parse',
    'cli/report',
  ],
}
foreach name, parts : fuzz_targets
  sources = [name + '.c']
  foreach part : parts
    sources += '../../server' / part + '.c'
  endforeach
  executable(
    'fuzz-' + name,
    sources,
    c_args: fuzz_flags,
    link_whole: fuzz_support,
    link_args: [get_option('libfuzzer'), '-lstdc++'],
    dependencies: [internal_dep, http_libraries, libuv, sodium, dependency('threads')],
  )
endforeach
