LDLIBS = $(shell pkg-config --libs clshim)

all: image_kernel with_opencl_hpp with_core with_kit

with_core with_kit: with_%: image_kernel.c
	$(CC) -o $@ $^ $(shell pkg-config --cflags --libs clshim-$*)
