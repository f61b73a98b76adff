CFLAGS = -fPIC $(shell pkg-config --cflags clshim)

all: host first.so second.so

%.so: plugin.o
	$(CC) -shared -Wl,-z,nodelete -o $@ $< -Wl,-Bstatic -lclshim -Wl,-Bdynamic $(shell pkg-config --libs-only-L clshim) -lm
