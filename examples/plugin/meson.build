# A project of its own, which needs only an installed worldd:
#
#     meson setup build && meson compile -C build
#     worldd run level.json --plugin build/orchard.so --inputs inputs.jsonl --seconds 5

project('orchard', 'c', default_options: ['c_std=c17', 'buildtype=release', 'warning_level=1'])

# The headers and the floating-point flags. The functions come from the program that loads the plug-in.
world = dependency('world').partial_dependency(compile_args: true, includes: true)

shared_module('orchard', 'orchard.c', dependencies: world, name_prefix: '', gnu_symbol_visibility: 'hidden')
