#pragma once

namespace clshim_impl {

// How libclshim is linked. In the last two, its cl* definitions are exported.
enum class Form { static_library, shared_library, drop_in };

// form.cpp is compiled once for each.
extern const Form kForm;

}  // namespace clshim_impl
