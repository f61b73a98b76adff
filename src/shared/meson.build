# The shared library and the drop-in. A host that asks for one needs it at run time, so they are always installed.
is_elf = cxx.get_define('__ELF__') != ''
shared_options = small + {'soversion': 1, 'install': true, 'build_by_default': true}
own_sources = files('../core/definitions.cpp', '../app/form.cpp')
inner_objects = [objects['core'], objects['kit'], objects['app'], objects['call_path'], objects['with_hooks']]
shared_link_args = [static_runtime_args, runtime_libraries]
if is_elf
  shared_link_args += '-Wl,-Bsymbolic,-z,nodelete'
endif
if host_machine.system() == 'freebsd'
  shared_link_args += '-Wl,-z,undefs'  # its `environ` is defined by the program
endif

shared_clshim = []
if has_shared
  only_public = '-Wl,--version-script=' + meson.current_source_dir() / 'clshim.map'
  if host_machine.system() == 'darwin'
    only_public = cxx.get_supported_link_arguments('-Wl,-exported_symbol,_cl*')
  endif
  shared_clshim = shared_library(
    'clshim',
    [own_sources, api_sources['core'], api_sources['kit'], api_sources['app'], api_sources['diagnosis']],
    objects: [inner_objects, objects['diagnosis']],
    link_args: [shared_link_args, only_public],
    link_depends: 'clshim.map',
    kwargs: shared_options + {'cpp_args': [private_args, '-DCLSHIM_FORM=shared_library']},
  )
endif

drop_in = []
if get_option('drop_in').disable_auto_if(not installs).require(is_elf or wants_all_features, error_message: 'the drop-in needs ELF symbol versions').allowed() and is_elf
  # A function's symbol version is the OpenCL version in its row of the entry-point list.
  nodes = {}
  foreach line : fs.read('../../include/clshim/entry_points.h').split('\n')
    if line.startswith('  X(cl')
      columns = line.substring(4).split(', ')
      node = 'OPENCL_@0@.@1@'.format(columns[2].substring(0, 1), columns[2].substring(1, 2))
      nodes += {node: nodes.get(node, '') + columns[0] + '; '}
    endif
  endforeach
  script = []
  foreach node, names : nodes
    script += '@0@ { global: @1@@2@};'.format(node, names, script.length() == 0 ? 'local: *; ' : '')
  endforeach
  exports = configure_file(input: 'exports.map.in', output: 'exports.map', configuration: {'NODES': '\n'.join(script)})

  drop_in = shared_library(
    'OpenCL',
    own_sources,
    objects: [inner_objects, objects['core_api']],
    link_args: [shared_link_args, '-Wl,--version-script=' + meson.current_build_dir() / 'exports.map'],
    link_depends: exports,
    install_dir: get_option('libdir') / 'clshim',
    kwargs: shared_options + {'cpp_args': [private_args, '-DCLSHIM_FORM=drop_in']},
  )
endif
