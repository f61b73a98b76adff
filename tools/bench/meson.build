null_driver = shared_module('null_driver', 'null_driver.cpp', dependencies: opencl_headers)
with_clshim = executable('with_clshim', 'subject.cpp', cpp_args: '-DBENCH_WITH_CLSHIM', dependencies: [static_dep, threads])
# Meson gives the first a run path in the build folder, which slows every search for a library. So both get it.
with_library = executable('with_library', 'subject.cpp', dependencies: [dependency('OpenCL'), threads], build_rpath: '$ORIGIN/../../src')

paths = ['-DBENCH_SIZE_SCRIPT="@0@"'.format(meson.current_source_dir() / 'size')]
foreach name, target : {'NULL_DRIVER': null_driver, 'WITH_CLSHIM': with_clshim, 'WITH_LIBRARY': with_library, 'HELPER': helper, 'LIBRARY': libclshim}
  paths += '-DBENCH_@0@="@1@"'.format(name, target.full_path())
endforeach
google_benchmark = dependency('benchmark', include_type: 'system')
executable('clshim-bench', 'main.cpp', cpp_args: paths, dependencies: google_benchmark)
executable('clshim-bench-fallbacks', 'fallbacks.cpp', dependencies: [google_benchmark, static_dep])
add_languages('c', native: false)
executable('cache_host', 'cache_host.c', dependencies: kit_dep)
cpp_layer = executable('cpp_layer', 'cpp_layer.cpp', dependencies: [kit_dep, threads], override_options: ['optimization=2'])
test('cost of the C++ layer', find_program('cpp'), args: [cpp_layer, null_driver], suite: 'real', timeout: 0)
