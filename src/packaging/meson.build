# What lets other builds find an installed clshim, by its own names or by OpenCL's.
pkgconfig = import('pkgconfig')
requires = opencl_headers.type_name() == 'pkgconfig' ? ['OpenCL-Headers'] : []
threads_library = is_windows or cxx.has_function('pthread_create') ? [] : ['-lpthread']
package = {
  'VERSION': '3.0',
  'NAME': 'OpenCL',
  'REQUIRES': ' '.join(requires),
  'PREFIX': get_option('prefix'),
  'PC_INCLUDEDIR': '${prefix}' / get_option('includedir'),
  'PC_LIBDIR': '${prefix}' / get_option('libdir'),
  'PC_DATADIR': '${prefix}' / get_option('datadir'),
}

foreach name, about : {
  'clshim': {'folder': 'clshim', 'up': '..', 'description': 'Run-time loader for OpenCL, for applications'},
  'clshim-kit': {'folder': 'clshim/kit', 'up': '../..', 'description': 'Run-time loader for OpenCL, with device choice and a cache'},
  'clshim-core': {'folder': 'clshim/core', 'up': '../..', 'description': 'Run-time loader for OpenCL'},
}
  has_archive = installs_static or name != 'clshim'
  needed = has_archive ? libraries_for[name] + threads_library : []
  flags = needed + (name == 'clshim' and not has_shared ? ask_for_hooks : [])
  pkgconfig.generate(
    name: name,
    description: about['description'],
    libraries: ['-L${libdir}', '-l' + name, flags],
    requires: requires,
    subdirs: ['.', 'clshim/compat'],
    variables: name == 'clshim' ? ['helper_folder=' + package['PC_DATADIR'] / 'clshim'] : [],
  )

  folder = get_option('libdir') / about['folder']
  as_opencl = package + {'LIBRARY': name, 'DESCRIPTION': about['description'], 'UP_TO_LIBDIR': about['up']}
  made = configure_file(input: 'clshim.pc.in', output: name + '-OpenCL.pc', configuration: as_opencl + {'NEEDED': ' '.join(flags)})
  install_data(made, rename: 'OpenCL.pc', install_dir: folder / 'pkgconfig')
  if has_archive and (is_elf or is_windows) and cxx.get_argument_syntax() == 'gcc'
    inputs = ' '.join(needed).replace(' -pthread', ' -lpthread')
    made = configure_file(input: 'libOpenCL.a.in', output: name + '-libOpenCL.a', configuration: as_opencl + {'NEEDED': inputs})
    install_data(made, rename: 'libOpenCL.a', install_dir: folder)
  endif
endforeach

shared_file = ''
if has_shared
  shared_file = is_windows ? 'libclshim.dll.a' : fs.name(shared_clshim.full_path())
endif
cmake_folder = get_option('libdir') / 'cmake/clshim'
configure_file(
  input: 'clshimConfig.cmake.in',
  output: 'clshimConfig.cmake',
  configuration: {
    'LIBDIR': get_option('prefix') / get_option('libdir'),
    'INCLUDEDIR': get_option('prefix') / get_option('includedir'),
    'HELPER': get_option('prefix') / get_option('libexecdir') / (is_windows ? 'clshim-helper.exe' : 'clshim-helper'),
    'STATIC': installs_static ? 'libclshim.a' : '',
    'KIT': 'libclshim-kit.a',
    'CORE': 'libclshim-core.a',
    'SHARED': shared_file,
    'NEEDED': ';'.join(runtime_libraries + threads_library),
    'CORE_NEEDED': ';'.join(system_libraries + threads_library),
    'ASK_FOR_HOOKS': ''.join(ask_for_hooks),
  },
  install_dir: cmake_folder,
)
configure_file(
  input: 'clshimConfigVersion.cmake.in',
  output: 'clshimConfigVersion.cmake',
  configuration: {'VERSION': meson.project_version(), 'POINTER_BYTES': cxx.sizeof('void*')},
  install_dir: cmake_folder,
)
