add_languages('c', native: false)
image_kernel = executable('image_kernel', '../docs/examples/image_kernel.c', dependencies: static_dep)
executable('apple_client', 'support/apple_client.c', dependencies: clshim_dep)
if get_option('tests') == 'examples'
  subdir_done()
endif

subdir('fakes')

# Cross builds have no GoogleTest library, so they compile the sources that Debian's googletest package holds.
gmock = dependency('gmock', method: 'pkg-config', required: not meson.is_cross_build(), include_type: 'system')
if not gmock.found()
  root = meson.get_external_property('googletest_source')
  folders = include_directories(root / 'googletest', root / 'googletest/include', root / 'googlemock', root / 'googlemock/include', is_system: true)
  gmock = declare_dependency(
    link_with: static_library(
      'gmock',
      root / 'googletest/src/gtest-all.cc',
      root / 'googlemock/src/gmock-all.cc',
      include_directories: folders,
      cpp_args: '-w',
    ),
    include_directories: folders,
  )
endif

test_headers = [private_headers, include_directories('.')]
support_options = {'include_directories': test_headers, 'dependencies': [gmock, opencl_headers], 'override_options': 'optimization=0'}
support = declare_dependency(
  link_whole: static_library('support', 'support/main.cpp', 'support/sandbox.cpp', kwargs: support_options),
  link_with: static_library('reports', 'support/reports.cpp', kwargs: support_options),
  include_directories: test_headers,
  dependencies: [gmock],
)
# Tests link the libraries as they are shipped.
with_clshim = [support, static_dep]

programs = {
  'RUNNER_SAMPLES': executable('runner_samples', 'runner/samples.cpp', dependencies: with_clshim),
  'HELPER': helper,
  'STATIC_CLIENT': executable('static_client', 'support/static_client.cpp', dependencies: static_dep),
  'START_CLIENT': executable('start_client', 'support/start_client.cpp', dependencies: [static_dep, threads], build_rpath: '$ORIGIN/own'),
  'CACHE_CLIENT': executable('cache_client', 'support/cache_client.cpp', include_directories: test_headers, dependencies: static_dep),
  'SETTINGS_DIALOG': executable('settings_dialog', '../docs/examples/settings_dialog.c', dependencies: static_dep),
  'PORTED_APPLICATION': executable('ported_application', '../docs/examples/ported_application.c', dependencies: kit_dep),
  'IMAGE_KERNEL': image_kernel,
  'PLUGIN_HOST': executable('plugin_host', 'support/plugin_host.cpp'),
  'PLUGIN': shared_module('with_clshim', 'support/plugin.c', c_args: '-DWITH_BACKGROUND', dependencies: static_dep),
  'CORE_PLUGIN': shared_module('with_core', 'support/plugin.c', dependencies: core_dep),
}
if has_tools
  programs += {'PROBE': probe}
endif
if is_windows
  programs += {'WINDOWS_PLUGIN': shared_module('windows_plugin', 'support/windows_plugin.cpp', dependencies: static_dep)}
else
  programs += {'CLOCKED_HELPER': executable('clocked_helper', 'support/clocked_helper.cpp', include_directories: test_headers, dependencies: static_dep)}
endif
with_real_drivers = get_option('tests') == 'all'
if with_real_drivers
  assert(has_tools and has_photo, 'The tests on real drivers need clshim-probe and clshim-photo.')
  clblast = cxx.find_library('clblast')
  plugin = shared_module('plugin', 'parity/plugin.c')
  foreach name : ['host', 'calls']
    objects = static_library(
      name,
      'parity' / name + '.cpp',
      cpp_args: ['-DPARITY_PLUGIN="@0@"'.format(plugin.full_path()), cxx.get_supported_arguments('-Wno-conversion')],
      include_directories: test_headers,
      dependencies: opencl_headers,
      override_options: 'optimization=0',
    ).extract_all_objects(recursive: false)
    foreach way, loader : {'library': dependency('OpenCL'), 'clshim': static_dep, 'core': core_dep}
      program = executable(name + '_with_' + way, objects: objects, dependencies: [loader, threads], export_dynamic: true, link_language: 'cpp', link_depends: plugin)
      programs += {(name + '_with_' + way).to_upper(): program}
    endforeach
  endforeach
  foreach way, loader : {'library': dependency('OpenCL'), 'clshim': static_dep}
    name = 'machine_with_' + way
    programs += {
      name.to_upper(): executable(name, 'parity/machine_program.cpp', dependencies: loader),
      name.to_upper() + '_PLUGIN': shared_module(name, 'parity/machine_program.cpp', dependencies: loader),
    }
  endforeach
  programs += {
    'TRACER': shared_module('tracer', 'parity/tracer.c', dependencies: opencl_headers),
    'OTHER_OWNER': shared_module('other_owner', 'fakes/other_owner.c'),
    'OLD_POCL': shared_module('old_pocl', 'fakes/old_pocl.cpp', include_directories: private_headers, dependencies: opencl_headers),
    'PHOTO': photo,
    'CLBLAST_CLIENT': executable('clblast_client', 'support/clblast_client.c', dependencies: [static_dep, clblast]),
  }
endif

config = configuration_data({'TEST_HAS_SYSTEM_LOADER': meson.is_cross_build() ? 0 : 1})
is_emulated = meson.get_external_property('emulator', '') != '' and not is_windows
config.set_quoted('TEST_FAKES', fakes_folder)
config.set_quoted('TEST_LIBRARY_SUFFIX', is_windows ? '.dll' : '.so')
if with_real_drivers
  # Not among the tests' dependencies, whose folders Meson puts on the library search path.
  config.set_quoted('TEST_DROP_IN', drop_in.full_path())
endif
needed = []
foreach name, program : programs
  file = program.full_path()
  if is_emulated and not name.endswith('PLUGIN')
    emulator = {'RUNNER': meson.get_external_property('emulator'), 'PROGRAM': file}
    configure_file(input: 'support/emulated.in', output: name, configuration: emulator)
    file = meson.current_build_dir() / name
  endif
  config.set_quoted('TEST_' + name, is_windows ? 'Z:' + file.replace('/', '\\\\') : file)
  needed += program
endforeach
foreach name, fake : fakes
  needed += fake
endforeach
configure_file(output: 'test_config.hpp', configuration: config)

# A sanitizer must let a fake's crash be a crash. Drivers are never unloaded, so what they hold at exit is no leak.
# LLVM 14's leak check crashes on some addresses of thread-local storage, if it is allowed to track that.
test_options = {
  'depends': needed,
  'timeout': 0,
  'env': {
    'POCL_CACHE_DIR': meson.current_build_dir() / 'pocl-cache',
    'ASAN_OPTIONS': 'handle_segv=0:detect_odr_violation=0:intercept_tls_get_addr=0',
    'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
    'TSAN_OPTIONS': 'handle_segv=0:halt_on_error=1:die_after_fork=0:atexit_sleep_ms=0',
  },
}

# Most of the time goes into GoogleTest's headers.
quick_to_build = ['optimization=0', 'unity=on']
# These run on the core alone too.
for_both = static_library('for_both', 'fake/entry_points_test.cpp', 'fake/fallback_test.cpp', 'fake/gate_test.cpp', 'fake/loading_test.cpp', 'fake/versions_test.cpp', kwargs: support_options + {'override_options': quick_to_build})
fake_tests = executable(
  'fake_tests',
  'fake/cache_test.cpp',
  'fake/choice_test.cpp',
  'fake/dialog_test.cpp',
  'fake/drivers_test.cpp',
  'fake/guard_test.cpp',
  'fake/identity_test.cpp',
  'fake/layers_test.cpp',
  'fake/plugins_test.cpp',
  'fake/products_test.cpp',
  'fake/recovery_test.cpp',
  'fake/search_test.cpp',
  'fake/signals_test.cpp',
  'fake/trace_test.cpp',
  'runner/runner_test.cpp',
  is_windows ? 'fake/windows_test.cpp' : ['fake/deadlines_test.cpp', 'fake/interruptions_test.cpp', 'fake/posix_test.cpp', 'fake/processes_test.cpp'],
  link_whole: for_both,
  dependencies: with_clshim,
  override_options: quick_to_build,
)
test('fake drivers', fake_tests, suite: 'fake', kwargs: test_options)

if with_real_drivers
  differential = static_library('differential', 'real/differential_test.cpp', 'real/old_drivers_test.cpp', kwargs: support_options)
  core_tests = executable('core_tests', 'fake/core_test.cpp', 'fake/kit_test.cpp', link_whole: [for_both, differential], dependencies: [support, core_dep, kit_dep], override_options: quick_to_build)
  test('the core and the kit alone', core_tests, args: '--gtest_filter=-*/Direct', suite: 'real', priority: 1, kwargs: test_options)
  real_tests = executable(
    'real_tests',
    'real/cpp_layer_test.cpp',
    'real/cpp_safety_test.cpp',
    'real/drivers_test.cpp',
    'real/photo_colour_test.cpp',
    'real/photo_files_test.cpp',
    'real/photo_memory_test.cpp',
    'real/photo_metadata_test.cpp',
    'real/photo_test.cpp',
    'real/probe_test.cpp',
    'real/causes_test.cpp',
    'real/program_cache_test.cpp',
    'real/remedies_test.cpp',
    'real/repair_test.cpp',
    link_whole: differential,
    dependencies: [with_clshim, spdlog, json, dependency('zlib')],
    override_options: quick_to_build,
  )
  test('real drivers', real_tests, suite: 'real', priority: 1, kwargs: test_options)
  parity_tests = executable('parity_tests', 'parity/calls_test.cpp', 'parity/host_test.cpp', dependencies: with_clshim, override_options: 'optimization=0')
  test('parity with ocl-icd', parity_tests, suite: 'real', priority: 1, kwargs: test_options)
  machine_tests = executable('machine_tests', 'parity/machine.cpp', 'parity/machines_test.cpp', dependencies: [with_clshim, json], override_options: quick_to_build)
  test('machines from seeds', machine_tests, suite: 'real', priority: 1, kwargs: test_options)
endif

# Compiling is the test: it fails when something released has changed, at the oldest and the newest target version.
foreach target : ['100', '300']
  static_library('surface' + target, 'surface/released.c', c_args: '-DCL_TARGET_OPENCL_VERSION=' + target, dependencies: static_dep, override_options: ['c_std=c11', 'werror=true'])
endforeach
foreach target : with_real_drivers ? ['120', '300'] : ['120']
  static_library('surface_cpp' + target, 'surface/released.cpp', cpp_args: ['-UCL_TARGET_OPENCL_VERSION', '-DCL_TARGET_OPENCL_VERSION=' + target], dependencies: static_dep, override_options: 'optimization=0')
endforeach

if with_real_drivers
  assert(has_private_runtime, 'The tests on real drivers need -Dprivate_runtime.')
  test('binary surface', find_program('surface/check'), args: [libclshim, archives['clshim-kit'], archives['clshim-core'], drop_in, helper, probe], suite: 'real', timeout: 0)
  test('linking', find_program('surface/linking'), args: [fakes['driver'], libclshim, archives['clshim-kit'], archives['clshim-core'], fakes['library']], suite: 'real', timeout: 0)
  test('lack of memory', find_program('surface/allocations'), args: [fakes['driver'], libclshim, archives['clshim-kit'], archives['clshim-core']], suite: 'real', timeout: 0)
  test('instructions of a call', find_program('surface/calls'), args: [libclshim, archives['clshim-kit'], archives['clshim-core']], suite: 'real', timeout: 0)
  test('layout', find_program('surface/layout'), suite: 'real', timeout: 0)
  test('drop-in clients', find_program('clients/quick'), args: drop_in, suite: 'real', kwargs: test_options)
endif
