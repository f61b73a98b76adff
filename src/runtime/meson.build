# Whether the kit and libclshim bring their own, hidden part of the C++ runtime, or name the system's.
cxx_runtime = []
uses_libstdcxx = cxx.get_define('__GLIBCXX__', prefix: '#include <cstddef>') != ''
if cxx.get_argument_syntax() == 'gcc'
  cxx_runtime = [uses_libstdcxx ? '-lstdc++' : '-lc++'] + (is_windows ? ['-pthread'] : [])
endif
if host_machine.system() == 'android'
  cxx_runtime = ['-lc++_static', '-lc++abi']  # -lc++ would be libc++_shared.so, which an app need not ship
endif

is_instrumented = get_option('b_lto') or get_option('b_sanitize') != 'none' or get_option('b_coverage')
foreach flag : get_option('cpp_args')
  is_instrumented = is_instrumented or flag.startswith('-flto') or flag.startswith('-fsanitize')
endforeach
obstacle = ''
if host_machine.system() != 'linux' or not uses_libstdcxx
  obstacle = 'it needs Linux and libstdc++'
elif is_instrumented
  obstacle = 'it does not go with sanitizers, coverage or LTO'
elif not cxx.links('void f() { throw 1; }', args: ['-shared', '-fPIC', '-static-libstdc++', '-fuse-ld=bfd'], name: 'static libstdc++')
  obstacle = 'it needs GNU ld and a position-independent libstdc++.a'
endif
has_private_runtime = get_option('private_runtime').require(obstacle == '' or wants_all_features, error_message: obstacle).allowed() and obstacle == ''

# For the programs and the shared library that are linked here.
static_runtime_args = has_private_runtime ? ['-static-libstdc++', '-Wl,--gc-sections,--exclude-libs,libstdc++.a'] : []
if has_private_runtime and installs
  install_data('RUNTIME-NOTICE', install_dir: licence_folder)
endif
if has_private_runtime
  embed_runtime = find_program('embed')
  compiler_command = [cxx.cmd_array(), get_option('cpp_args')]
endif
