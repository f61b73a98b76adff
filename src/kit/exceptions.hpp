#pragma once

namespace clshim_impl {

// Call it in each handler that may catch a driver's exception, so that std::uncaught_exceptions stays right.
void note_caught_exception();

}  // namespace clshim_impl
