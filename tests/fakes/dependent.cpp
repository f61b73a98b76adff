// A library that needs the fake library's file, which is absent where the tests copy this one to.
#include "fake.hpp"

FAKE_EXPORT void* fake_dependent() { return clGetExtensionFunctionAddress(""); }
