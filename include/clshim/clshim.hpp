// The C++ layer with the whole C API.
#pragma once

#include <clshim/clshim.h>

#include <clshim/kit.hpp>
