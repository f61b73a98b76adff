// What a build may say of where clshim is installed.
#pragma once

// In full. Without it the helper is expected beside the application.
#ifndef CLSHIM_HELPER_FOLDER
#define CLSHIM_HELPER_FOLDER ""
#endif

// Below the prefix, so that an installation that was moved finds its own helper.
#ifndef CLSHIM_LIBDIR
#define CLSHIM_LIBDIR "lib"
#define CLSHIM_LIBEXECDIR "libexec"
#endif

#ifndef CLSHIM_VENDOR_FOLDER
#define CLSHIM_VENDOR_FOLDER "/etc/OpenCL/vendors"
#endif
