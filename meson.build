project(
  'worldd',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 0.61',
  default_options: ['c_std=c17', 'buildtype=release', 'warning_level=2'],
)

cc = meson.get_compiler('c')

# What makes floating point give the same bits everywhere. Users' simulation code needs it too.
exact_flags = ['-ffp-contract=off', '-fno-fast-math']

add_project_arguments(
  exact_flags,
  '-D_POSIX_C_SOURCE=200809L',
  '-DXXH_INLINE_ALL',
  '-DWORLD_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments(
    '-fno-math-errno',
    '-fno-semantic-interposition',
    '-Wconversion',
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wno-missing-field-initializers',
    '-Wno-unused-parameter',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wvla',
  ),
  language: 'c',
)

libm = cc.find_library('m', required: false)
libdl = cc.find_library('dl', required: false)
xxhash = dependency('libxxhash', version: '>= 0.8.0').partial_dependency(compile_args: true, includes: true)
cjson = dependency('libcjson')
zstd = dependency('libzstd')
libuv = dependency('libuv')
lua = dependency('lua5.4', 'lua-5.4', 'lua54', 'lua', version: ['>= 5.4', '< 5.5'], required: get_option('lua'))
if lua.found()
  lua = lua.as_system()
  add_project_arguments('-DWITH_LUA', language: 'c')
endif
http_libraries = [
  cc.find_library('http_parser', has_headers: 'http_parser.h', required: get_option('http')),
  cc.find_library('wslay', has_headers: 'wslay/wslay.h', required: get_option('http')),
]
with_http = http_libraries[0].found() and http_libraries[1].found()
http_flags = with_http ? ['-DWITH_HTTP'] : []
sodium = dependency('libsodium', required: get_option('auth'))
auth_flags = sodium.found() ? ['-DWITH_AUTH'] : []

public_includes = include_directories('core/include', 'protocol/include', 'replays/include')
includes = [public_includes, include_directories('.', 'core')]

# Each layer's meson.build adds to these.
library_sources = []
library_variants = []
subdir('core')
subdir('protocol')
subdir('replays')

library_dependencies = [libm, libdl, xxhash, cjson, zstd, lua]
library_objects = static_library(
  'world-objects',
  library_sources,
  include_directories: includes,
  dependencies: library_dependencies,
  link_whole: library_variants,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

libworld = library(
  'world',
  link_whole: library_objects,
  dependencies: library_dependencies,
  version: meson.project_version(),
  install: true,
)

world_dep = declare_dependency(link_with: libworld, include_directories: public_includes, compile_args: exact_flags)
meson.override_dependency('world', world_dep)

foreach layer : ['core', 'protocol', 'replays']
  install_subdir(layer / 'include/world', install_dir: get_option('includedir'))
endforeach

import('pkgconfig').generate(
  libworld,
  name: 'world',
  description: 'A deterministic entity-component simulation with exact replay',
  extra_cflags: exact_flags,
)

# The project's own programs carry the library inside, and may use its private headers.
internal_dep = declare_dependency(
  link_whole: library_objects,
  include_directories: includes,
  dependencies: library_dependencies,
)

subdir('server')

# It exports the public functions for plug-ins to call, and nothing else, which could take the place of a plug-in's own.
worldd = executable(
  'worldd',
  server_sources,
  c_args: http_flags + auth_flags,
  dependencies: [internal_dep, http_libraries, libuv, sodium],
  export_dynamic: true,
  gnu_symbol_visibility: 'hidden',
  install: true,
)

criterion = dependency('criterion', required: get_option('tests'))
if criterion.found()
  subdir('tests')
endif

if get_option('libfuzzer') != ''
  subdir('tests/fuzz')
endif
