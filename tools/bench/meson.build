null_driver = shared_module('null_driver', 'null_driver.cpp', dependencies: opencl_headers)
with_clshim = executable('with_clshim', 'subject.cpp', cpp_args: '-DBENCH_WITH_CLSHIM', dependencies: [static_dep, threads])
with_library = executable('with_library', 'subject.cpp', dependencies: [dependency('OpenCL'), threads])

paths = ['-DBENCH_SIZE_SCRIPT="@0@"'.format(meson.current_source_dir() / 'size')]
foreach name, target : {'NULL_DRIVER': null_driver, 'WITH_CLSHIM': with_clshim, 'WITH_LIBRARY': with_library, 'HELPER': helper, 'LIBRARY': libclshim}
  paths += '-DBENCH_@0@="@1@"'.format(name, target.full_path())
endforeach
executable('clshim-bench', 'main.cpp', cpp_args: paths, dependencies: dependency('benchmark', include_type: 'system'))
