project('consumer', 'c')

executable('image_kernel', 'image_kernel.c', dependencies: dependency('clshim'))
