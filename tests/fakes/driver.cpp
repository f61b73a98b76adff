// A fake as an ICD driver.
#include "fake.hpp"

FAKE_EXPORT void* CL_API_CALL clGetExtensionFunctionAddress(const char* name) { return fake::look_up(name); }
