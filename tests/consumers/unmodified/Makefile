LDLIBS = $(shell pkg-config --libs OpenCL)

image_kernel:
