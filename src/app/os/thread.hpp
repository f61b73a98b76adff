#pragma once

#include <functional>

namespace clshim_impl::os {

// Runs `work` on a thread that nobody joins. False if none can be made. Unlike std::thread, it sets the stack's size.
bool start_thread(std::function<void()> work);

}  // namespace clshim_impl::os
