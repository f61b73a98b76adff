# Its loops become vector instructions only with these settings, so it has them in every kind of build.
cpu_engine = static_library(
  'cpu_engine',
  'cpu_engine.cpp',
  cpp_args: cxx.get_supported_arguments('-O3', '-fno-trapping-math', '-funroll-loops'),
  include_directories: '..',
)

photo = executable(
  'clshim-photo',
  'batch.cpp',
  'chart.cpp',
  'darkroom.cpp',
  'encoding.cpp',
  'jpeg_pixels.cpp',
  'main.cpp',
  'metadata.cpp',
  'opencl_engine.cpp',
  'output.cpp',
  'picture.cpp',
  'pipeline.cpp',
  'png_chunks.cpp',
  'profile.cpp',
  'recipe.cpp',
  'temporary_file.cpp',
  'tiff_tags.cpp',
  'warnings.cpp',
  'working_space.cpp',
  link_with: cpu_engine,
  dependencies: [tools_dep, photo_libraries],
  install: installs,
)
