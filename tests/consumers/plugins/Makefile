CFLAGS = -fPIC $(shell pkg-config --cflags clshim)

all: host first.so second.so

%.so: plugin.o
	$(CC) -shared -Wl,-z,nodelete -o $@ $< $(shell pkg-config --libs clshim)
