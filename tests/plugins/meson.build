# They see the public headers alone.
plugin_dep = declare_dependency(include_directories: public_includes, dependencies: libm)

test_plugins = [shared_module('orchard', '../../examples/plugin/orchard.c', dependencies: plugin_dep, name_prefix: '')]

foreach name, flags : {
  'probe': [],
  'changed': ['-DSTRIDE=2'],
  'second': ['-DNAME="second"', '-DCOMMAND="tell"'],
  'takes-create': ['-DCOMMAND="create"'],
  'takes-status': ['-DCOMMAND="status"'],
  'no-entry': ['-DNO_ENTRY'],
  'other-abi': ['-DOTHER_ABI'],
  'rounds-up': ['-DROUNDS_UP'],
  'unresolved': ['-DUNRESOLVED'],
}
  test_plugins += shared_module(name, 'probe.c', c_args: flags, dependencies: plugin_dep, name_prefix: '')
endforeach
test_plugins += shared_module('staller', 'staller.c', dependencies: plugin_dep, name_prefix: '')
test_plugins += shared_module('fatal', 'fatal.c', dependencies: plugin_dep, name_prefix: '')
test_plugins += shared_module('disk', 'disk.c', name_prefix: '')
test_plugins += shared_module('held_clock', 'held_clock.c', name_prefix: '')
test_plugins += shared_module('meddler', 'meddler.c', dependencies: plugin_dep, name_prefix: '')

foreach fault : [
  'none', 'counter', 'once', 'clock', 'rand', 'addresses', 'sorted', 'heap', 'stack', 'outside', 'undone', 'stamp',
  'crash', 'hang', 'libm',
]
  flag = '-DFAULT_' + fault.to_upper()
  test_plugins += shared_module('fault-' + fault, 'faulty.c', c_args: flag, dependencies: plugin_dep, name_prefix: '')
endforeach
