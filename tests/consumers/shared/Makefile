LDLIBS = $(shell pkg-config --libs clshim)

all: image_kernel host

host: host.c libneighbour.so
	$(CC) $(shell pkg-config --cflags clshim) -o $@ $< $(LDLIBS) ./libneighbour.so

libneighbour.so: neighbour.c
	$(CC) -shared -fPIC -o $@ $< -lOpenCL
