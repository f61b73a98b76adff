#include "app/settings.hpp"

#ifndef CLSHIM_FORM
#define CLSHIM_FORM static_library
#endif

namespace clshim_impl {

const Form kForm = Form::CLSHIM_FORM;

}  // namespace clshim_impl
