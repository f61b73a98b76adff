project('consumer', 'c')

clshim = dependency('clshim')
executable('image_kernel', 'image_kernel.c', dependencies: clshim)
executable('clshim-helper', clshim.get_variable('helper_folder') / 'helper.c', dependencies: clshim)
executable('with_core', 'image_kernel.c', dependencies: dependency('clshim-core'))
executable('with_kit', 'image_kernel.c', dependencies: dependency('clshim-kit'))
