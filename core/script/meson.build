subdir('api')
subdir('sandbox')
