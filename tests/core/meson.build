subdir('base')
subdir('math')
