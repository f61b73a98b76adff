# What lets other builds find an installed clshim, by its own name or by OpenCL's.
pkgconfig = import('pkgconfig')
package = {
  'libraries': ['-L${libdir}', '-lclshim', installs_static ? [runtime_libraries, threads] : []],
  'requires': opencl_headers.type_name() == 'pkgconfig' ? ['OpenCL-Headers'] : [],
  'subdirs': ['.', 'clshim/compat'],
}
pkgconfig.generate(name: 'clshim', description: 'Run-time loader for OpenCL', variables: 'helper_source=' + '${prefix}' / get_option('datadir') / 'clshim/helper.c', kwargs: package)
pkgconfig.generate(
  name: 'clshim-core',
  description: 'Run-time loader for OpenCL, without the extras',
  kwargs: package + {'libraries': ['-L${libdir}', '-lclshim-core', runtime_libraries, threads]},
)
pkgconfig.generate(
  name: 'OpenCL',
  description: 'clshim in the place of libOpenCL',
  version: '3.0',
  install_dir: get_option('libdir') / 'clshim/pkgconfig',
  kwargs: package,
)

needed = runtime_libraries + (is_windows or cxx.has_function('pthread_create') ? [] : ['-lpthread'])
if installs_static and (is_elf or is_windows) and cxx.get_argument_syntax() == 'gcc'
  configure_file(
    input: 'libOpenCL.a.in',
    output: 'libOpenCL.a',
    configuration: {'NEEDED': ' '.join(needed).replace(' -pthread', ' -lpthread')},
    install_dir: get_option('libdir') / 'clshim',
  )
endif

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
    'CORE': 'libclshim-core.a',
    'SHARED': shared_file,
    'NEEDED': ';'.join(needed),
  },
  install_dir: cmake_folder,
)
configure_file(
  input: 'clshimConfigVersion.cmake.in',
  output: 'clshimConfigVersion.cmake',
  configuration: {'VERSION': meson.project_version(), 'POINTER_BYTES': cxx.sizeof('void*')},
  install_dir: cmake_folder,
)
