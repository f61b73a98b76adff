// What a parent and its helper agree on.
#pragma once

namespace clshim_impl::os {

// A socket. The helper sends results on it; the parent closes it, or dies, to call the helper off.
inline constexpr int kChannel = 3;

// The helper's last message: this byte, then its worker's wait status in decimal. A host that ignores SIGCHLD or
// reaps every child could not learn the status from waitpid.
inline constexpr char kStatusMark = '\0';

// In place of a wait status.
inline constexpr int kTimedOut = -1;
inline constexpr int kTimedOutInDoubt = -2;  // the machine was busy, or the worker was stopped

}  // namespace clshim_impl::os
