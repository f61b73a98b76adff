# For the core and for the extras: the files that define public functions, and all others.
sources = {'core': [], 'core_api': [], 'extras': [], 'extras_api': []}
foreach part, list : {'core': 'core/sources.txt', 'extras': 'sources.txt'}
  foreach line : fs.read(list).split('\n')
    file = line.strip()
    if file.endswith('.cpp') and not file.startswith('#') and not file.startswith(is_windows ? 'os/posix' : 'os/windows')
      kind = file.endswith('_api.cpp') ? part + '_api' : part
      sources += {kind: sources[kind] + files(file)}
    endif
  endforeach
endforeach
definitions = files('core/api/definitions.cpp')

system_libraries = cxx.get_argument_syntax() == 'gcc' ? ['-lm'] : []
if is_windows
  system_libraries += '-ladvapi32'
else
  system_libraries += cxx.has_function('dlopen') ? [] : ['-ldl']
endif

private_headers = [public_headers, include_directories('.')]
private_args = [
  '-DCLSHIM_VERSION="@0@"'.format(meson.project_version()),
  '-DCLSHIM_HELPER_FOLDER="@0@"'.format(get_option('prefix') / get_option('libexecdir')),
  '-DCLSHIM_LIBDIR="@0@"'.format(get_option('libdir')),
  '-DCLSHIM_LIBEXECDIR="@0@"'.format(get_option('libexecdir')),
  '-DCLSHIM_VENDOR_FOLDER="@0@"'.format(get_option('vendor_folder')),
  get_option('tests') != 'none' ? '-DCLSHIM_CHECKS_INVARIANTS' : [],
  cxx.get_supported_arguments('-ffunction-sections', '-fdata-sections'),
]
common = {'include_directories': private_headers, 'dependencies': [opencl_headers, threads], 'pic': true}

# There are two sets of flags. The files that calls pass through are built for speed, and all others for size.
is_optimized = get_option('optimization') in ['1', '2', '3', 's']
foreach flag : get_option('cpp_args')  # a distribution's level comes this way, with --buildtype=plain
  is_optimized = flag.startswith('-O') ? flag not in ['-O0', '-Og'] : is_optimized
endforeach
for_size = common + {'override_options': ['cpp_std=c++17'] + (is_optimized ? ['optimization=s'] : [])}
for_speed = common + {'override_options': ['cpp_std=c++17'] + (is_optimized ? ['optimization=2'] : [])}
size_args = private_args
speed_args = []
if is_optimized
  size_args += cxx.get_supported_arguments(
    ['-Os', '-Oz', '-fno-rtti', '-fno-move-loop-invariants', '-fno-tree-loop-im'],
    ['-fno-ipa-sra', '-fno-ipa-cp', '-fno-partial-inlining'],  # or each file would make its own copy of a template
    '-fno-omit-frame-pointer',  # it shortens the unwind tables
  )
  speed_args += cxx.get_supported_arguments('-O2')
endif
if is_optimized and host_machine.cpu_family() == 'x86_64' and not is_windows
  # These functions end in jumps and are never on the stack. The first two let the compiler omit their unwind tables.
  speed_args += cxx.get_supported_arguments('-fno-asynchronous-unwind-tables', '-fno-dwarf2-cfi-asm', '-falign-jumps=1', '-falign-loops=1')
endif

objects = {}
foreach name, its_files : sources + {'no_extras': 'core/api/no_extras.cpp', 'thunks': 'core/dispatch/thunks.cpp', 'direct_thunks': 'drivers/thunks.cpp', 'definitions': definitions}
  is_on_call_path = name in ['definitions', 'thunks', 'direct_thunks']
  objects += {name: static_library(
    name,
    its_files,
    cpp_args: is_on_call_path ? speed_args : size_args,
    gnu_symbol_visibility: 'inlineshidden',
    kwargs: is_on_call_path ? for_speed : for_size,
  ).extract_all_objects(recursive: false)}
endforeach

subdir('runtime')

# The tools and the helper link the static library whichever is installed. The core is always static.
has_shared = get_option('default_library') != 'static' and cxx.get_argument_syntax() == 'gcc'
installs_static = get_option('default_library') != 'shared' or not has_shared

archives = {}
foreach name, own_objects : {'clshim': [objects['extras'], objects['extras_api'], objects['direct_thunks']], 'clshim-core': objects['no_extras']}
  is_installed = installs_static or name == 'clshim-core'
  archive = static_library(
    has_private_runtime ? name + '-without-runtime' : name,
    objects: [objects['definitions'], objects['thunks'], objects['core'], objects['core_api'], own_objects],
    link_language: 'cpp',
    pic: true,
    install: is_installed and not has_private_runtime,
  )
  if has_private_runtime
    archive = custom_target(
      name,
      input: [runtime_hooks, archive],
      output: 'lib' + name + '.a',
      command: [embed_runtime, '@OUTPUT@', '@INPUT@', '--', compiler_command],
      install: is_installed,
      install_dir: get_option('libdir'),
    )
  endif
  archives += {name: archive}
endforeach
libclshim = archives['clshim']

runtime_libraries = (has_private_runtime ? [] : cxx_runtime) + system_libraries
usage = {'include_directories': public_headers, 'dependencies': [opencl_headers, threads], 'variables': {'helper_source': helper_source}}
static_dep = declare_dependency(link_with: libclshim, link_args: runtime_libraries, kwargs: usage)
core_dep = declare_dependency(link_with: archives['clshim-core'], link_args: runtime_libraries, kwargs: usage)

subdir('shared')
subdir('packaging')

clshim_dep = has_shared ? declare_dependency(link_with: shared_clshim, kwargs: usage) : static_dep
meson.override_dependency('clshim', clshim_dep)
meson.override_dependency('clshim-core', core_dep)
