/* The C API of clshim-kit: the core, with device choice and the program cache. */
#ifndef CLSHIM_KIT_H
#define CLSHIM_KIT_H

#include <clshim/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Frees text that a function has handed over as `char*`. NULL is allowed. */
void clshim_free_text(char* text);

/* ---- Devices. Each of these loads OpenCL, and knows only the devices that clGetDeviceIDs shows. ---- */

/* An ID to store, such as "nvidia-gpu-5f3a9c21". It is "" for a sub-device and for what is no device. */
const char* clshim_device_id(cl_device_id device);

/* The device with a stored ID, or NULL if it is not here now. */
cl_device_id clshim_find_device(const char* id);

/* The usable device that `selector` likes best; docs/devices.md has the language. NULL and "" take the best GPU, or
 * else the first device. With no such device the result is NULL, and `why_not`, unless NULL, receives the reason for
 * clshim_free_text. Otherwise, and for lack of memory, it receives NULL. */
cl_device_id clshim_pick_device(const char* selector, char** why_not);

/* All usable devices that match, the best first. As with clGetDeviceIDs, `devices` receives up to `room` of them and
 * `count` their whole number, and either may be NULL. Returns CL_DEVICE_NOT_FOUND if there is none, or CL_INVALID_VALUE
 * for a malformed selector, with `why_not` as above. */
cl_int clshim_pick_devices(const char* selector, cl_uint room, cl_device_id* devices, cl_uint* count, char** why_not);

/* Returns NULL if the device will do, and otherwise the reason why not. clshim copies that at once. */
typedef const char* (*clshim_device_check)(cl_device_id device, void* user_data);

/* The same for requirements that a selector cannot state. `check` is called on this thread for the devices that match,
 * the best first, and may call OpenCL. With a NULL `count`, the search ends as soon as `devices` is full. */
cl_int clshim_pick_devices_if(const char* selector, clshim_device_check check, void* user_data, cl_uint room,
                              cl_device_id* devices, cl_uint* count, char** why_not);

/* Whether one device matches, for an application that keeps its own list. Returns CL_SUCCESS, CL_DEVICE_NOT_FOUND if it
 * does not match, CL_INVALID_VALUE for a malformed selector, or CL_INVALID_DEVICE, with `why_not` as above. */
cl_int clshim_match_device(cl_device_id device, const char* selector, char** why_not);

/* ---- Queries. Text is for clshim_free_text, and is NULL if the query fails. ---- */

/* The answer to a query for text, such as CL_DEVICE_NAME. A CL_PLATFORM_... query asks the device's platform. */
char* clshim_device_text(cl_device_id device, cl_uint query);

/* Whether the device lists exactly this extension. */
cl_bool clshim_has_extension(cl_device_id device, const char* extension);

char* clshim_build_log(cl_program program, cl_device_id device);

/* ---- Program cache ---- */

#define CLSHIM_CACHE_REBUILD 1 /* build from source, and replace the entry */
#define CLSHIM_CACHE_BYPASS 2  /* build from source, and neither read nor write the cache */
/* Add -cl-kernel-arg-info where the driver has it. The entry is stored even if the binary loses that information. */
#define CLSHIM_CACHE_ARG_INFO 4

/* The one struct that the caller allocates. Fill it with zeros first, since it grows at its end. */
typedef struct clshim_build_request {
  size_t size;          /* sizeof(clshim_build_request) */
  cl_uint source_count; /* these three as for clCreateProgramWithSource */
  const char* const* sources;
  const size_t* lengths;
  const char* options; /* or NULL */
  const char* folder;  /* NULL: the user's cache */
  cl_ulong max_bytes;  /* 0: 256 MiB */

  /* Text that changes whenever an included file does, such as the application's version. With it, clshim does not look
   * at includes, and so can cache any source. NULL and "" are no key. */
  const char* key;
  cl_bitfield flags; /* CLSHIM_CACHE_... */
  /* Unless NULL, it receives the reason why the cache does not hold the program, for clshim_free_text, or NULL. */
  char** why_not_stored;

  /* With either of these, the application keeps the entries and no folder is used. Without `store`, it only reads.
   * `name` is a plain file name, which differs for each program and device. An application that keeps a single entry
   * may ignore it, since clshim checks what it is given.
   * `load` copies up to `room` bytes of the entry, and returns its whole size, or 0 if there is none. It is called with
   * a `room` of 0 first. `store` returns whether it succeeded. */
  size_t (*load)(const char* name, void* bytes, size_t room, void* user_data);
  cl_bool (*store)(const char* name, const void* bytes, size_t size, void* user_data);
  /* Unless NULL, it is called when the cache cannot help, just before the slow build from source. */
  void (*before_compiling)(void* user_data);
  void* user_data; /* for these three, which run on the caller's thread */
} clshim_build_request;

/* Builds for `device`, from a cached binary where there is a sound one. After a failed build the program is still
 * returned, for its log: check `errcode_ret`. `from_cache` and `errcode_ret` may be NULL. */
cl_program clshim_build_program(cl_context context, cl_device_id device, const clshim_build_request* request,
                                cl_bool* from_cache, cl_int* errcode_ret);

/* The same for one string. */
cl_program clshim_build_cached(cl_context context, cl_device_id device, const char* source, const char* options,
                               const char* folder, cl_ulong max_bytes, cl_bool* from_cache, cl_int* errcode_ret);

#ifdef __cplusplus
}
#endif

#endif
