LDLIBS = $(shell pkg-config --libs clshim)

all: image_kernel with_opencl_hpp
