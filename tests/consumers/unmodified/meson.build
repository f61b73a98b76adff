project('consumer', 'c')

executable('image_kernel', 'image_kernel.c', dependencies: dependency('OpenCL', version: '>=1.2'))
