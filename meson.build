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
lua = dependency('lua5.4', 'lua-5.4', 'lua54', 'lua', version: ['>= 5.4', '< 5.5'], required: get_option('lua'))
if lua.found()
  lua = lua.as_system()
  add_project_arguments('-DWITH_LUA', language: 'c')
endif

public_includes = include_directories('core/include', 'protocol/include', 'replays/include')
includes = [public_includes, include_directories('.', 'core')]

# Each layer's meson.build adds to these.
library_sources = []
vector_sources = [] # compiled once for any CPU, and on x86-64 once more for AVX2
subdir('core')
subdir('protocol')
subdir('replays')

library_variants = []
if host_machine.cpu_family() == 'x86_64'
  library_variants += static_library(
    'world-avx2',
    vector_sources,
    c_args: ['-mavx2', '-DKERNELS_AVX2'],
    include_directories: includes,
    dependencies: xxhash,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  )
endif

library_dependencies = [libm, libdl, xxhash, cjson, zstd, lua]
library_objects = static_library(
  'world-objects',
  library_sources + vector_sources,
  include_directories: includes,
  dependencies: library_dependencies,
  link_whole: library_variants,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

# An archive has no hidden names, and ours would clash with a program's own `arena_free` or `file_read`. So for static
# linking, the library is first made one object in which only the public names are left.
is_shared_only = get_option('default_library') == 'shared'
sealed_object = []
if not is_shared_only
  # Link-time optimisation must end here, since objcopy sees only machine code.
  finish_lto = cc.get_id() == 'gcc' ? ['-flto', '-flinker-output=nolto-rel'] : ['-flto']
  sealed_object = custom_target(
    input: library_objects,
    output: 'world.o',
    command: [
      find_program('scripts/seal-library'),
      '@INPUT@',
      '@OUTPUT@',
      cc.cmd_array(),
      get_option('b_lto') ? finish_lto : [],
    ],
  )
endif

libworld = library(
  'world',
  sealed_object,
  link_whole: is_shared_only ? library_objects : [],
  dependencies: library_dependencies,
  version: meson.project_version(),
  soversion: '0', # no release breaks a program that is built, so this does not follow the version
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

# As a subproject, only the library is built unless more is asked for.
with_daemon = get_option('daemon').disable_auto_if(meson.is_subproject() and not get_option('tests').enabled()).allowed()
tests = get_option('tests').require(with_daemon, error_message: 'the tests run the daemon')
if not with_daemon
  subdir_done()
endif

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

subdir('docs')
if meson.can_run_host_binaries()
  meson.override_find_program('worldd', worldd)
endif

criterion = dependency('criterion', required: tests.disable_auto_if(meson.is_subproject()))
if criterion.found()
  subdir('tests')
endif

if get_option('libfuzzer') != ''
  subdir('tests/fuzz')
endif
