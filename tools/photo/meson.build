pictures_dep = declare_dependency(
  link_with: static_library('pictures', 'chart.cpp', 'jpeg.cpp', 'picture.cpp', 'png.cpp', include_directories: '..', dependencies: photo_libraries),
  include_directories: '..',
)

photo = executable(
  'clshim-photo',
  'cpu_engine.cpp',
  'darkroom.cpp',
  'main.cpp',
  'opencl_engine.cpp',
  'rows.cpp',
  cpp_args: cxx.get_supported_arguments('-fno-math-errno'),
  dependencies: [tools_dep, pictures_dep, threads],
  install: true,
)
