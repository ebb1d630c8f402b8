# The man page and the shells' completions, which worldd prints. A cross build that cannot run its own uses this
# machine's, if that is of the same release.
if meson.can_run_host_binaries()
  printer = worldd
else
  printer = find_program('worldd', native: true, required: false, version: meson.project_version())
  if not printer.found()
    message('No man page or completions: they need an exe_wrapper, or a worldd of this release on the PATH')
    subdir_done()
  endif
endif

foreach file, making : {
  'worldd.1': [['manual'], get_option('mandir') / 'man1'],
  'worldd.bash': [['completion', 'bash'], get_option('datadir') / 'bash-completion/completions'],
  '_worldd': [['completion', 'zsh'], get_option('datadir') / 'zsh/site-functions'],
  'worldd.fish': [['completion', 'fish'], get_option('datadir') / 'fish/vendor_completions.d'],
}
  custom_target(output: file, command: [printer, making[0]], capture: true, install: true, install_dir: making[1])
endforeach
