system_libraries = []
if is_windows
  system_libraries += '-ladvapi32'
elif not cxx.has_function('dlopen')
  system_libraries += '-ldl'
endif

private_headers = [public_headers, include_directories('.')]
install_args = [
  '-DCLSHIM_HELPER_FOLDER="@0@"'.format(get_option('prefix') / get_option('libexecdir')),
  '-DCLSHIM_LIBDIR="@0@"'.format(get_option('libdir')),
  '-DCLSHIM_LIBEXECDIR="@0@"'.format(get_option('libexecdir')),
]
private_args = [
  installs ? install_args : [],
  '-DCLSHIM_VENDOR_FOLDER="@0@"'.format(get_option('vendor_folder')),
  get_option('b_sanitize') != 'none' ? '-DCLSHIM_CHECKS_INVARIANTS' : [],
]
# In a unity build, Meson 1.0 expects one object too many of a library whose files fill its units exactly.
overrides = ['cpp_std=c++17', 'unity_size=1000']
ordinary = {
  'include_directories': private_headers,
  'dependencies': [opencl_headers, threads],
  'cpp_args': [private_args, cxx.get_supported_arguments('-fexceptions')],
  'override_options': overrides,
  'build_by_default': false,
}

# Little of the code runs often, so it is optimized for size. The code that passes calls to a direct driver is optimized for speed.
is_optimized = get_option('optimization') in ['2', '3', 's']
small = ordinary + {'override_options': overrides + (is_optimized ? ['optimization=s'] : [])}
fast = ordinary + {'override_options': overrides + (is_optimized ? ['optimization=2'] : [])}

# The core needs no C++ runtime. A driver's exception must still pass through it, which takes unwind tables, and which
# link-time optimization would rule out. Its fallbacks must round exactly, whatever the host's flags.
without_runtime = small + {
  'cpp_args': [
    private_args,
    '-U_GLIBCXX_ASSERTIONS',
    '-D_GLIBCXX_NO_ASSERTIONS',
    cxx.get_supported_arguments('-fno-fast-math', '-fno-exceptions', '-fno-rtti', '-funwind-tables', '-fno-lto'),
  ],
}

# The files that define public functions are kept apart, since the shared library compiles them with visible symbols.
api_sources = {}
call_path = 'app/drivers/routes.cpp'
objects = {}
foreach part : ['core', 'kit', 'app', 'diagnosis']
  inner = []
  api = []
  foreach line : fs.read('sources.txt').split('\n')
    file = line.strip()
    if not file.startswith(part) or file == call_path or file.contains(is_windows ? 'posix' : 'windows')
      continue
    elif file.endswith('_api.cpp')
      api += files(file)
    else
      inner += files(file)
    endif
  endforeach
  api_sources += {part: api}
  foreach name, sources : {part: inner, part + '_api': api}
    compiled = static_library(name, sources, pic: true, gnu_symbol_visibility: 'inlineshidden', kwargs: part == 'core' ? without_runtime : small)
    objects += {name: compiled.extract_all_objects(recursive: false)}
  endforeach
endforeach

# Each of these is an object of its own, even in a unity build. core/linking.cpp says why for the first three.
with_hooks = without_runtime + {'cpp_args': without_runtime['cpp_args'] + ['-DCLSHIM_WITH_HOOKS']}
foreach name, single : {
  'definitions': ['core/definitions.cpp', without_runtime],
  'without_hooks': ['core/linking.cpp', without_runtime],
  'with_hooks': ['core/linking.cpp', with_hooks],
  'form': ['app/form.cpp', small],
  'call_path': [call_path, fast],
}
  compiled = static_library(name, single[0], pic: true, gnu_symbol_visibility: 'inlineshidden', kwargs: single[1])
  objects += {name: compiled.extract_all_objects(recursive: false)}
endforeach

subdir('runtime')

# The tools and the helper link the static library whichever is installed. The core and the kit are always static.
has_shared = get_option('default_library') != 'static' and cxx.get_argument_syntax() == 'gcc'
installs_static = get_option('default_library') != 'shared' or not has_shared

# Each archive is whole by itself. Where several meet in a link, the linker takes each object from the first.
core_objects = [objects['core'], objects['core_api'], objects['definitions']]
kit_objects = [core_objects, objects['kit'], objects['kit_api']]
all_objects = [kit_objects, objects['app'], objects['app_api'], objects['diagnosis'], objects['diagnosis_api'], objects['call_path'], objects['with_hooks'], objects['form']]
as_archive = {'link_language': 'cpp', 'pic': true, 'build_by_default': installs}
archives = {'clshim-core': static_library('clshim-core', objects: [core_objects, objects['without_hooks']], install: installs, kwargs: as_archive)}
plain_archives = []
foreach library : [['clshim-kit', [kit_objects, objects['without_hooks']]], ['clshim', all_objects]]
  name = library[0]
  is_installed = installs and (installs_static or name == 'clshim-kit')
  archive = static_library(
    has_private_runtime ? name + '-without-runtime' : name,
    objects: library[1],
    install: is_installed and not has_private_runtime,
    kwargs: as_archive,
  )
  plain_archives += archive
  if has_private_runtime
    archive = custom_target(
      name,
      input: [archive, plain_archives[0]],
      output: 'lib' + name + '.a',
      command: [embed_runtime, '@OUTPUT@', '@INPUT@', compiler_command],
      install: is_installed,
      install_dir: get_option('libdir'),
    )
  endif
  archives += {name: archive}
endforeach
libclshim = archives['clshim']

# What a program must link besides each archive.
runtime_libraries = (has_private_runtime ? [] : cxx_runtime) + (cxx.get_argument_syntax() == 'gcc' ? ['-lm'] : []) + system_libraries
libraries_for = {'clshim': runtime_libraries, 'clshim-kit': runtime_libraries, 'clshim-core': system_libraries}
hooks_symbol = (cxx.symbols_have_underscore_prefix() ? '_' : '') + 'clshimWithHooks'
ask_for_hooks = cxx.get_argument_syntax() == 'gcc' ? ['-Wl,-u,' + hooks_symbol] : []

usage = {'include_directories': public_headers, 'dependencies': [opencl_headers, threads], 'variables': {'helper_folder': helper_folder}}
static_dep = declare_dependency(link_with: libclshim, link_args: runtime_libraries + ask_for_hooks, kwargs: usage)
kit_dep = declare_dependency(link_with: archives['clshim-kit'], link_args: runtime_libraries, kwargs: usage)
core_dep = declare_dependency(link_with: archives['clshim-core'], link_args: system_libraries, kwargs: usage)

subdir('shared')
if installs
  subdir('packaging')
endif

clshim_dep = has_shared ? declare_dependency(link_with: shared_clshim, kwargs: usage) : static_dep
meson.override_dependency('clshim', clshim_dep)
meson.override_dependency('clshim-kit', kit_dep)
meson.override_dependency('clshim-core', core_dep)
