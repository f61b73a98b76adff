// A library that needs another, whose name the tests then overwrite.
#include "fake.hpp"

FAKE_EXPORT void* fake_dependent() { return clGetExtensionFunctionAddress(""); }
