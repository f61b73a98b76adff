helper = executable(
  'clshim-helper',
  configure_file(input: helper_source, output: 'helper.cpp', copy: true),  # so that clshim needs no C compiler
  dependencies: static_dep,
  link_args: static_runtime_args,
  override_options: 'cpp_std=c++17',
  build_by_default: installs or not meson.is_subproject(),
  install: installs,
  install_dir: get_option('libexecdir'),
)

# A project that takes clshim as a subproject wants the library.
tools_option = get_option('tools').disable_auto_if(meson.is_subproject())
spdlog = dependency('spdlog', required: tools_option, include_type: 'system')
cli11 = dependency('CLI11', required: tools_option, include_type: 'system')
json = dependency('nlohmann_json', required: tools_option, include_type: 'system')
has_tools = spdlog.found() and cli11.found() and json.found()

probe = []
if has_tools
  # The probe is its own helper, so a shared spdlog would bring the system's C++ runtime to the drivers that it tries.
  terminal_logging = spdlog
  if has_private_runtime
    terminal_logging = declare_dependency(
      dependencies: spdlog.partial_dependency(includes: true, compile_args: true),
      compile_args: ['-DFMT_HEADER_ONLY', '-DTOOLS_SPDLOG_FROM_HEADERS'],
    )
  endif
  tools_dep = declare_dependency(
    link_with: static_library('terminal', 'common/terminal.cpp', dependencies: [static_dep.partial_dependency(includes: true, compile_args: true), terminal_logging]),
    include_directories: '.',
    dependencies: [static_dep, cli11],
  )
  probe = executable('clshim-probe', 'probe/main.cpp', 'probe/json.cpp', dependencies: [tools_dep, json], link_args: static_runtime_args, install: installs)
endif

has_photo = has_tools and not is_windows
photo_option = get_option('photo').require(has_photo or wants_all_features, error_message: 'clshim-photo needs the tools and POSIX')
photo_libraries = []
foreach name : has_photo ? ['vips-cpp', 'exiv2', 'lcms2', 'libheif', 'libjpeg', 'libtiff-4', 'zlib'] : []
  photo_libraries += dependency(name, required: photo_option, include_type: 'system')
  has_photo = has_photo and photo_libraries[-1].found()
endforeach
if has_photo
  subdir('photo')
endif

has_man = has_tools and not meson.is_cross_build()
man_option = get_option('man').require(has_man or wants_all_features, error_message: 'manual pages are made by running the tools')
if has_man
  help2man = find_program('help2man', required: man_option)
  summaries = {'clshim-probe': [probe, 'say whether OpenCL works on this machine, and if not, why']}
  if has_photo
    summaries += {'clshim-photo': [photo, 'develop pictures, on a GPU where there is one']}
  endif
  foreach name, tool : help2man.found() ? summaries : {}
    custom_target(
      name + '.1',
      output: name + '.1',
      command: [help2man, '--no-info', '--name', tool[1], '--output', '@OUTPUT@', tool[0]],
      install: installs,
      install_dir: get_option('mandir') / 'man1',
    )
  endforeach
endif

if get_option('benchmarks')
  subdir('bench')
endif
