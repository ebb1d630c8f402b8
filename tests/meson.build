# One program holds every test, so that one line sums them up. Each folder adds its files.
test_sources = files('support.c', 'replica/replica.c', 'replica/replica_binary.c')
subdir('core')
subdir('protocol')
subdir('replays')
subdir('server')
subdir('plugins')
subdir('end_to_end')

world_tests = executable(
  'world-tests',
  test_sources,
  c_args: [
    '-DRELAY_PATH="@0@"'.format(meson.current_build_dir() / 'server/relay'),
    '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
    '-DPLUGINS_PATH="@0@"'.format(meson.current_build_dir() / 'plugins'),
    '-DWORLDD_PATH="@0@"'.format(worldd.full_path()),
  ] + auth_flags,
  dependencies: [internal_dep, http_libraries, criterion],
  # Tests spend their time in the library, and compile several times quicker like this.
  override_options: ['optimization=0'],
)

test('world', world_tests, depends: [worldd, test_plugins, test_programs], timeout: 600)
