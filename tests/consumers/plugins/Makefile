CFLAGS = -fPIC $(shell pkg-config --cflags clshim)

all: host first.so second.so

%.so: plugin.o
	$(CC) -shared -o $@ $< $(shell pkg-config --libs clshim)
