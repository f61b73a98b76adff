/* The optional C API of clshim-core. A program that only calls cl* functions does not need it.
 *
 * In this header and the two that add to it, every function is thread-safe. Text is UTF-8 and never NULL unless stated.
 * Structs are allocated by the library and grow at their end, and enums gain values.
 * A callback must not throw a C++ exception, and must not leave by longjmp. */
#ifndef CLSHIM_CORE_H
#define CLSHIM_CORE_H

/* Unless a version is chosen, the newest that the headers have. Older headers would complain about 310. */
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_platform.h>
#ifdef CL_API_SUFFIX__VERSION_3_1
#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 310
#define CL_VERSION_3_1 1
#endif
#endif
#include <CL/cl.h>

#include <clshim/entry_points.h>

/* The version of these headers. */
#define CLSHIM_VERSION_MAJOR 1
#define CLSHIM_VERSION_MINOR 3
#define CLSHIM_VERSION_PATCH 0
#define CLSHIM_VERSION "1.3.0"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Before loading. None of these loads anything. ---- */

/* The version of the library. With the shared library it may be newer than CLSHIM_VERSION. */
const char* clshim_version(void);

/* Sets the option that the variable CLSHIM_<NAME> sets, such as ("max_version", "1.1"). The variable wins over
 * the option. A NULL value restores the default. Returns CL_INVALID_VALUE for an unknown name or a malformed value,
 * with the cause in the log, and CL_INVALID_OPERATION once loading has begun. */
cl_int clshim_set_option(const char* name, const char* value);

/* Takes functions from `resolver`, a callback that works like dlsym, instead of a library. It returns NULL for a
 * name that it lacks, and is called only while loading. Returns CL_INVALID_OPERATION once loading has begun. */
typedef void* (*clshim_resolver)(const char* name, void* user_data);
cl_int clshim_set_resolver(clshim_resolver resolver, void* user_data);

typedef enum clshim_log_level {
  CLSHIM_LOG_OFF = 0,
  CLSHIM_LOG_WARN = 1,
  CLSHIM_LOG_INFO = 2,
  CLSHIM_LOG_DEBUG = 3,
  CLSHIM_LOG_CALLS = 4
} clshim_log_level;

/* Sends messages up to `level`, or up to CLSHIM_LOG if that is higher, to `callback` instead of standard error.
 * Each is one line without control characters. CLSHIM_LOG_CALLS needs libclshim, and must be set before loading.
 * After this function returns, the earlier callback is no longer running in another thread. */
typedef void (*clshim_log_callback)(clshim_log_level level, const char* message, void* user_data);
void clshim_set_log_callback(clshim_log_level level, clshim_log_callback callback, void* user_data);

/* "CL_INVALID_VALUE" for -30, and "CL_UNKNOWN_ERROR" for a code without a name. */
const char* clshim_error_name(cl_int code);
const char* clshim_error_description(cl_int code);

/* ---- The loaded state. Each of these loads OpenCL if no call has yet. ---- */

typedef enum clshim_status {
  CLSHIM_STATUS_READY = 0,       /* there is at least one device */
  CLSHIM_STATUS_DISABLED = 1,    /* turned off by option or variable */
  CLSHIM_STATUS_NO_LIBRARY = 2,  /* neither a library nor a driver could be loaded */
  CLSHIM_STATUS_NO_PLATFORM = 3, /* a library loaded and found no platform */
  CLSHIM_STATUS_NO_DEVICE = 4,   /* there are platforms, none with a device (in a diagnosis: one that works) */
  CLSHIM_STATUS_UNSAFE = 5,      /* every driver with a device had to be left out */
  CLSHIM_STATUS_LOADING = 6,     /* drivers are still starting, on this thread or another */
  CLSHIM_STATUS_FAILED = 7,      /* loading was cut short, as by a lack of memory; a later call tries again */
  CLSHIM_STATUS_UNKNOWN = 8      /* from clshim_peek_status alone: no call has asked for all devices yet */
} clshim_status;

/* Whether OpenCL is available. It starts the devices of every platform, as does clshim_status_text. */
clshim_status clshim_get_status(void);

/* The status as a sentence fit for a dialog. */
const char* clshim_status_text(void);

/* The file of the loaded library, or "" where functions come from drivers, a resolver or nowhere. */
const char* clshim_library_path(void);

/* A symbol of that library, such as a vendor's own function that no lookup of OpenCL gives. NULL if there is none. */
void* clshim_library_symbol(const char* name);

/* One member for each entry point, none of them NULL: symbols->clFinish(queue) does what clFinish(queue) does.
 * A member may change to a faster function as devices become known; a copy of it stays right. */
typedef struct clshim_symbols {
#define CLSHIM_MEMBER(name, slot, since, extension, result, arity, parameters) result(CL_API_CALL* name) parameters;
  CLSHIM_ENTRY_POINTS(CLSHIM_MEMBER)
#undef CLSHIM_MEMBER
} clshim_symbols;

/* A library that calls only through this table brings no cl* definition into a link. */
const clshim_symbols* clshim_get_symbols(void);

typedef enum clshim_support {
  CLSHIM_SUPPORT_UNAVAILABLE = 0, /* the call returns an error */
  CLSHIM_SUPPORT_NATIVE = 1,      /* the call reaches the driver's function of that name */
  CLSHIM_SUPPORT_EXACT = 2,       /* emulated by equivalent calls */
  CLSHIM_SUPPORT_APPROXIMATE = 3  /* emulated with the same data and ordering, and a visible difference */
} clshim_support;

/* How `function` is served on `device`. Unless NULL, `note` receives what differs or why it is missing, or "". */
clshim_support clshim_query_support(cl_device_id device, const char* function, const char** note);

#ifdef __cplusplus
}
#endif

#endif
