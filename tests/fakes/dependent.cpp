// A library that needs another, whose name the tests then overwrite.
#include "fake.hpp"

extern "C" int fake_live_objects();

FAKE_EXPORT int fake_dependent() { return fake_live_objects(); }
