subdir('base')
subdir('math')
subdir('runtime')
subdir('scene')
