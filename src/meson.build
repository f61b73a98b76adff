sources = files(
  'api/c_api.cpp',
  'api/helper.cpp',
  'api/loader.cpp',
  'api/program_cache.cpp',
  'api/reports.cpp',
  'base/cache_file.cpp',
  'base/errors.cpp',
  'base/log.cpp',
  'base/report.cpp',
  'base/settings.cpp',
  'base/text.cpp',
  'base/version.cpp',
  'discovery/diagnosis.cpp',
  'discovery/drivers.cpp',
  'discovery/icd_file.cpp',
  'discovery/library.cpp',
  'discovery/open_failure.cpp',
  'discovery/registrations.cpp',
  'discovery/source.cpp',
  'dispatch/call_log.cpp',
  'dispatch/loader_functions.cpp',
  'dispatch/machine.cpp',
  'dispatch/ownership.cpp',
  'dispatch/parameter_names.cpp',
  'dispatch/platform.cpp',
  'dispatch/quirks.cpp',
  'dispatch/reach.cpp',
  'dispatch/routes.cpp',
  'dispatch/trace.cpp',
  'fallback/catalogue.cpp',
  'fallback/commands.cpp',
  'fallback/events.cpp',
  'fallback/fills.cpp',
  'fallback/flags.cpp',
  'fallback/images.cpp',
  'fallback/kernels.cpp',
  'fallback/pixel.cpp',
  'fallback/platforms.cpp',
  'fallback/properties.cpp',
  'fallback/rects.cpp',
  'guard/protocol.cpp',
  'guard/screening.cpp',
  'guard/trials.cpp',
  'guard/verdict_cache.cpp',
  'os/files.cpp',
  'os/libraries.cpp',
)

# What a C program's linker would not add by itself.
runtime_libraries = []
if cxx.get_argument_syntax() == 'gcc'
  uses_libcxx = cxx.get_define('_LIBCPP_VERSION', prefix: '#include <cstddef>') != ''
  runtime_libraries += [uses_libcxx ? '-lc++' : '-lstdc++', '-lm', '-pthread']
endif
if is_windows
  sources += files('os/windows/libraries.cpp', 'os/windows/processes.cpp', 'os/windows/registry.cpp', 'os/windows/system.cpp')
  runtime_libraries += '-ladvapi32'
else
  sources += files('os/posix/libraries.cpp', 'os/posix/parent.cpp', 'os/posix/system.cpp', 'os/posix/worker.cpp')
  runtime_libraries += cxx.has_function('dlopen') ? [] : ['-ldl']
endif

private_headers = [public_headers, include_directories('.')]
private_args = [
  '-DCLSHIM_VERSION="@0@"'.format(meson.project_version()),
  '-DCLSHIM_HELPER_FOLDER="@0@"'.format(get_option('prefix') / get_option('libexecdir')),
]
common = {'include_directories': private_headers, 'dependencies': opencl_headers, 'override_options': 'cpp_std=c++17'}

core = static_library('core', sources, cpp_args: private_args, gnu_symbol_visibility: 'inlineshidden', pic: true, kwargs: common)

libclshim = static_library(
  'clshim',
  'api/definitions.cpp',
  objects: core.extract_all_objects(recursive: false),
  cpp_args: '-DCLSHIM_IS_DROP_IN=false',
  gnu_symbol_visibility: 'inlineshidden',
  pic: true,
  install: true,
  kwargs: common,
)

clshim_dep = declare_dependency(
  link_with: libclshim,
  link_args: runtime_libraries,
  include_directories: public_headers,
  dependencies: opencl_headers,
)
meson.override_dependency('clshim', clshim_dep)

subdir('packaging')
