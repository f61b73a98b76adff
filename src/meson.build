# These catch exceptions, or hold a lock or a driver's object that must be given back when one passes.
unwinding_sources = files(
  'api/background.cpp',
  'api/c_api.cpp',
  'api/devices.cpp',
  'api/helper.cpp',
  'api/loader.cpp',
  'api/program_cache.cpp',
  'api/report_text.cpp',
  'api/reports.cpp',
  'api/slots.cpp',
  'base/log.cpp',
  'discovery/drivers.cpp',
  'discovery/library.cpp',
  'dispatch/devices.cpp',
  'dispatch/filter.cpp',
  'dispatch/ownership.cpp',
  'dispatch/routes.cpp',
  'dispatch/search.cpp',
  'fallback/commands.cpp',
  'fallback/events.cpp',
  'fallback/fills.cpp',
  'fallback/leftovers.cpp',
  'fallback/rects.cpp',
  'guard/crash_memory.cpp',
  'guard/trials.cpp',
  'os/host_state.cpp',
  'os/lock.cpp',
  'report/call_log.cpp',
)

# These hold only memory, and an exception in them ends loading. Without code to free it they are a fifth smaller.
sources = files(
  'api/options.cpp',
  'base/cache_file.cpp',
  'base/finding.cpp',
  'base/observer.cpp',
  'base/report.cpp',
  'base/signature.cpp',
  'base/text.cpp',
  'base/version.cpp',
  'discovery/icd_file.cpp',
  'discovery/implementation.cpp',
  'discovery/layers.cpp',
  'discovery/open_failure.cpp',
  'discovery/registrations.cpp',
  'dispatch/arrangement.cpp',
  'dispatch/capabilities.cpp',
  'dispatch/function_finder.cpp',
  'dispatch/identity.cpp',
  'dispatch/loader_functions.cpp',
  'dispatch/packed_call.cpp',
  'dispatch/platform.cpp',
  'dispatch/quirks.cpp',
  'dispatch/selector.cpp',
  'dispatch/state.cpp',
  'fallback/catalogue.cpp',
  'fallback/flags.cpp',
  'fallback/images.cpp',
  'fallback/kernels.cpp',
  'fallback/pixel.cpp',
  'fallback/platforms.cpp',
  'fallback/properties.cpp',
  'guard/deaths.cpp',
  'guard/helper_protocol.cpp',
  'guard/protocol.cpp',
  'guard/records.cpp',
  'guard/screening.cpp',
  'guard/stamps.cpp',
  'guard/verdict_cache.cpp',
  'os/libraries.cpp',
  'os/thread.cpp',
  'report/diagnosis.cpp',
  'report/errors.cpp',
  'report/load_log.cpp',
  'report/notes.cpp',
  'report/parameter_names.cpp',
  'report/remedies.cpp',
  'report/report_text.cpp',
  'report/status.cpp',
  'report/unused.cpp',
  'report/words.cpp',
  'trace/trace.cpp',
)

system_libraries = cxx.get_argument_syntax() == 'gcc' ? ['-lm'] : []
if is_windows
  unwinding_sources += files('os/windows/files.cpp', 'os/windows/libraries.cpp', 'os/windows/locked_file.cpp', 'os/windows/processes.cpp', 'os/windows/registry.cpp', 'os/windows/system.cpp')
  system_libraries += '-ladvapi32'
else
  sources += files('os/posix/files.cpp', 'os/posix/libraries.cpp', 'os/posix/library_search.cpp', 'os/posix/locked_file.cpp', 'os/posix/spawn.cpp', 'os/posix/system.cpp', 'os/posix/worker.cpp')
  unwinding_sources += files('os/posix/parent.cpp')
  system_libraries += cxx.has_function('dlopen') ? [] : ['-ldl']
  system_libraries += cxx.has_function('pthread_create') ? [] : ['-pthread']
endif

private_headers = [public_headers, include_directories('.')]
private_args = [
  '-DCLSHIM_VERSION="@0@"'.format(meson.project_version()),
  '-DCLSHIM_HELPER_FOLDER="@0@"'.format(get_option('prefix') / get_option('libexecdir')),
  '-DCLSHIM_VENDOR_FOLDER="@0@"'.format(get_option('vendor_folder')),
  cxx.get_supported_arguments('-ffunction-sections', '-fdata-sections'),
]
common = {'include_directories': private_headers, 'dependencies': opencl_headers, 'pic': true}

# Only two files are on the path of a call. The rest runs once, or around a driver's work, and is built for size.
is_optimized = get_option('optimization') in ['1', '2', '3', 's']
for_size = common + {'override_options': ['cpp_std=c++17'] + (is_optimized ? ['optimization=s'] : [])}
for_speed = common + {'override_options': ['cpp_std=c++17'] + (is_optimized ? ['optimization=2'] : [])}
# The first three keep each file from making its own copy of a template. A frame pointer shortens the unwind tables.
size_args = is_optimized ? cxx.get_supported_arguments('-fno-ipa-sra', '-fno-ipa-cp', '-fno-partial-inlining', '-Oz', '-fno-omit-frame-pointer') : []
no_cleanup_args = is_optimized and not is_windows ? cxx.get_supported_arguments('-fno-exceptions', '-funwind-tables') : []

# Their functions end in jumps, so they are never on the stack, and their unwind tables would be larger than their code.
frameless_args = []
if is_optimized and host_machine.cpu_family() == 'x86_64' and not is_windows
  frameless_args = cxx.get_supported_arguments('-fno-exceptions', '-fno-asynchronous-unwind-tables', '-falign-jumps=1', '-falign-loops=1')
endif
core_objects = [
  static_library('unwinding', unwinding_sources, cpp_args: [private_args, size_args], gnu_symbol_visibility: 'inlineshidden', kwargs: for_size).extract_all_objects(recursive: false),
  static_library('cold', sources, cpp_args: [private_args, size_args, no_cleanup_args], gnu_symbol_visibility: 'inlineshidden', kwargs: for_size).extract_all_objects(recursive: false),
  static_library('hot', 'dispatch/thunks.cpp', cpp_args: frameless_args, gnu_symbol_visibility: 'inlineshidden', kwargs: for_speed).extract_all_objects(recursive: false),
]

subdir('runtime')

# Without a private runtime this is the library as it is installed. The tests link it to reach the internals.
plain_library = static_library(
  has_private_runtime ? 'plain' : 'clshim',
  'api/definitions.cpp',
  objects: core_objects,
  cpp_args: ['-DCLSHIM_IS_DROP_IN=false', frameless_args],
  gnu_symbol_visibility: 'inlineshidden',
  install: not has_private_runtime,
  kwargs: for_speed,
)
libclshim = plain_library
if has_private_runtime
  libclshim = custom_target(
    'clshim',
    input: [plain_library, runtime_hooks],
    output: 'libclshim.a',
    command: [embed_runtime, '@OUTPUT@', '@INPUT@', compiler_command],
    install: true,
    install_dir: get_option('libdir'),
  )
endif

runtime_libraries = (has_private_runtime ? [] : cxx_runtime) + system_libraries
usage = {'link_args': runtime_libraries, 'include_directories': public_headers, 'dependencies': opencl_headers}
clshim_dep = declare_dependency(link_with: libclshim, kwargs: usage)
internals_dep = declare_dependency(link_with: plain_library, kwargs: usage)
meson.override_dependency('clshim', clshim_dep)

subdir('packaging')
