subdir('character')
subdir('geometry')
subdir('joints')

library_sources += files(
  'bodies.c',
  'commands.c',
  'components.c',
  'contact_reports.c',
  'contact_rows.c',
  'contacts.c',
  'continuous.c',
  'forces.c',
  'kinematics.c',
  'mass.c',
  'mirror.c',
  'pairs.c',
  'physics.c',
  'queries.c',
  'shapes.c',
  'sleep.c',
  'solids.c',
  'solver.c',
  'solver_lanes.c',
  'step.c',
  'throng.c',
  'tree.c',
  'zones.c',
)

if host_machine.cpu_family() == 'x86_64'
  library_variants += static_library(
    'solver-avx2',
    'solver_lanes.c',
    c_args: ['-mavx2', '-DKERNELS_AVX2'],
    include_directories: includes,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  )
endif
