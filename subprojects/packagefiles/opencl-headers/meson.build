project('opencl-headers', license: 'Apache-2.0')

headers_dep = declare_dependency(include_directories: include_directories('.', is_system: true))

# Where only clshim's users find them, so that they never hide the system's.
if get_option('install')
  install_subdir('CL', install_dir: get_option('includedir') / 'clshim/compat')
endif
