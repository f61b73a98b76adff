#include <clshim/kit.h>

#include <cstdlib>

void clshim_free_text(char* text) { std::free(text); }
