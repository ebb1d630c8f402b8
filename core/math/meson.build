library_sources += files(
  'exponential.c',
  'geometry.c',
  'inverse_trigonometry.c',
  'trigonometry.c',
)
