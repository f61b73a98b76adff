import('pkgconfig').generate(
  name: 'clshim',
  description: 'Run-time loader for OpenCL',
  libraries: ['-L${libdir}', '-lclshim', runtime_libraries],
  requires: opencl_headers.found() and opencl_headers.type_name() == 'pkgconfig' ? ['OpenCL-Headers'] : [],
)

cmake = {
  'VERSION': meson.project_version(),
  'POINTER_SIZE': cxx.sizeof('void*'),
  'LIBDIR': get_option('prefix') / get_option('libdir'),
  'INCLUDEDIR': get_option('prefix') / get_option('includedir'),
  'RUNTIME': ';'.join(runtime_libraries),
}
foreach name : ['clshim-config.cmake', 'clshim-config-version.cmake']
  configure_file(input: name + '.in', output: name, configuration: cmake, install_dir: get_option('libdir') / 'cmake/clshim')
endforeach

is_elf = cxx.get_define('__ELF__') != ''
drop_in = []
if get_option('drop_in').require(is_elf, error_message: 'the drop-in needs ELF symbol versions').allowed()
  # A function's symbol version is the OpenCL version in its row of the entry-point list.
  nodes = {}
  foreach line : fs.read('../../include/clshim/entry_points.h').split('\n')
    if line.startswith('  X(cl')
      columns = line.substring(4).split(', ')
      node = 'OPENCL_@0@.@1@'.format(columns[2].substring(0, 1), columns[2].substring(1, 2))
      nodes += {node: nodes.get(node, '') + columns[0] + '; '}
    endif
  endforeach
  script = []
  foreach node, names : nodes
    script += '@0@ { global: @1@@2@};'.format(node, names, script.length() == 0 ? 'local: *; ' : '')
  endforeach
  exports = configure_file(input: 'exports.map.in', output: 'exports.map', configuration: {'NODES': '\n'.join(script)})

  drop_in = shared_library(
    'OpenCL',
    '../api/definitions.cpp',
    objects: core_objects,
    link_whole: runtime_hooks,
    soversion: 1,
    cpp_args: ['-DCLSHIM_IS_DROP_IN=true', frameless_args],
    link_args: [
      '-Wl,--version-script=' + meson.current_build_dir() / 'exports.map',
      '-Wl,-Bsymbolic-functions,-z,nodelete' + (has_private_runtime ? ',-z,muldefs' : ''),
      static_runtime_args,
      runtime_libraries,
    ],
    link_depends: exports,
    install: true,
    install_dir: get_option('libdir') / 'clshim',
    include_directories: private_headers,
    dependencies: opencl_headers,
    override_options: for_speed['override_options'],
  )
endif
