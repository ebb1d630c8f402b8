subdir('character')
subdir('geometry')
subdir('joints')

library_sources += files(
  'bodies.c',
  'burdens.c',
  'commands.c',
  'components.c',
  'contact_impulses.c',
  'contact_reports.c',
  'contact_rows.c',
  'contacts.c',
  'continuous.c',
  'crowds.c',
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
  'step.c',
  'tree.c',
  'zones.c',
)

vector_sources += files('solver_lanes.c')
