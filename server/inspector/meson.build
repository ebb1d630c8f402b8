server_sources += files('page.c')

inspector = get_option('inspector').require(with_http, error_message: 'the inspector is served over HTTP')
if find_program('npm', required: inspector).found()
  server_sources += custom_target(
    output: 'bundled_files.c',
    depfile: 'bundled_files.d',
    command: [
      find_program(meson.project_source_root() / 'scripts/embed-inspector'),
      '@OUTPUT@',
      '@DEPFILE@',
      inspector.enabled() ? ['--required'] : [],
    ],
  )
else
  server_sources += files('no_files.c')
endif
