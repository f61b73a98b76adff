project(
  'clshim',
  'cpp',
  version: '1.3.0',
  license: 'MIT',
  meson_version: '>=0.61.0',
  default_options: ['cpp_std=c++17', 'buildtype=debugoptimized', 'warning_level=3', 'default_library=static'],
)

cxx = meson.get_compiler('cpp')
fs = import('fs')
is_windows = host_machine.system() == 'windows'

# Distributions pass --auto-features=enabled. That asks for what this system can have, so the rest is no error then.
wants_all_features = get_option('auto_features').enabled()

# A subproject builds only what its host links, and installs only its licence.
installs = get_option('install').disable_auto_if(meson.is_subproject()).allowed()

# The headers only: the dependency named OpenCL would link the library that clshim replaces.
opencl_headers = dependency('OpenCL-Headers', required: false, include_type: 'system')
if not cxx.has_header('CL/cl.h', dependencies: opencl_headers)
  opencl_headers = subproject('opencl-headers', default_options: ['install=' + installs.to_string()]).get_variable('headers_dep')
endif
headers_have_3_1 = opencl_headers.type_name() != 'internal' and cxx.has_header_symbol(
  'CL/cl.h',
  'CL_VERSION_3_1',
  args: '-DCL_TARGET_OPENCL_VERSION=310',
  dependencies: opencl_headers,
)
threads = dependency('threads')

opencl_args = ['-UCL_TARGET_OPENCL_VERSION', '-DCL_TARGET_OPENCL_VERSION=' + (headers_have_3_1 ? '310' : '300')]
foreach version : ['1_0', '1_1', '1_2', '2_0', '2_1', '2_2', '3_0']
  opencl_args += '-DCL_USE_DEPRECATED_OPENCL_@0@_APIS'.format(version)
endforeach
add_project_arguments(opencl_args, cxx.get_supported_arguments('-Wshadow', '-Wconversion', '-Wno-sign-conversion'), language: 'cpp')

public_headers = include_directories('include', 'include/clshim/compat')

# Projects build their own clshim-helper from this, to ship it beside their library.
helper_folder = meson.current_source_dir() / 'tools/helper'
helper_source = helper_folder / 'helper.c'

licence_folder = get_option('datadir') / 'licenses/clshim'
install_data('LICENSE', install_dir: licence_folder)
if installs
  install_subdir('include/clshim', install_dir: get_option('includedir'))
  install_data(helper_source, install_dir: get_option('datadir') / 'clshim')
else
  # Meson lets a host take a subproject's file only if an install rule covers it. This one copies nothing.
  install_subdir('tools/helper', exclude_files: 'helper.c', strip_directory: true, install_dir: licence_folder)
endif

subdir('src')
subdir('tools')
if get_option('tests') != 'none'
  subdir('tests')
endif
