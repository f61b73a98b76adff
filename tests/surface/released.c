/* The released C surface. Add to this file; a line that has to change is a break for existing programs. */
#include <clshim/clshim.h>
#include <stddef.h>

#define IS(expression, type) _Static_assert(_Generic(expression, type : 1, default : 0), #expression)
#define FIELD(record, name, type, offset) \
  IS(((record*)0)->name, type);           \
  _Static_assert(offsetof(record, name) == (offset), #record "." #name)
#define WORDS(count) ((count) * sizeof(void*))
#define TEXT(record, name, position) FIELD(record, name, const char*, WORDS(position))

IS(&clshim_version, const char* (*)(void));
IS(&clshim_set_option, cl_int (*)(const char*, const char*));
IS(&clshim_set_resolver, cl_int (*)(void* (*)(const char*, void*), void*));
IS(&clshim_set_log_callback, void (*)(clshim_log_level, void (*)(clshim_log_level, const char*, void*), void*));
IS(&clshim_run_helper, void (*)(void));
IS(&clshim_forget_verdicts, void (*)(void));
IS(&clshim_error_name, const char* (*)(cl_int));
IS(&clshim_error_description, const char* (*)(cl_int));
IS(&clshim_get_status, clshim_status (*)(void));
IS(&clshim_status_text, const char* (*)(void));
IS(&clshim_library_path, const char* (*)(void));
IS(&clshim_get_symbols, const clshim_symbols* (*)(void));
IS(&clshim_query_support, clshim_support (*)(cl_device_id, const char*, const char**));
IS(&clshim_create_report, const clshim_report* (*)(clshim_report_kind));
IS(&clshim_free_report, void (*)(const clshim_report*));
IS(&clshim_build_cached,
   cl_program (*)(cl_context, cl_device_id, const char*, const char*, const char*, cl_ulong, cl_bool*, cl_int*));
IS(&clshim_build_program, cl_program (*)(cl_context, cl_device_id, const clshim_build_request*, cl_bool*, cl_int*));
IS(&clshim_free_text, void (*)(char*));
IS(&clshim_start_in_background, cl_int (*)(void (*)(clshim_status, void*), void*));
IS(&clshim_peek_status, clshim_status (*)(void));
IS(&clshim_give_up_trials, void (*)(void));
IS(&clshim_device_id, const char* (*)(cl_device_id));
IS(&clshim_find_device, cl_device_id (*)(const char*));
IS(&clshim_pick_device, cl_device_id (*)(const char*, char**));
IS(&clshim_report_text, char* (*)(const clshim_report*, cl_bitfield));

_Static_assert(CLSHIM_LOG_OFF == 0 && CLSHIM_LOG_WARN == 1 && CLSHIM_LOG_INFO == 2 && CLSHIM_LOG_DEBUG == 3 &&
                   CLSHIM_LOG_CALLS == 4,
               "log levels");
_Static_assert(CLSHIM_STATUS_READY == 0 && CLSHIM_STATUS_DISABLED == 1 && CLSHIM_STATUS_NO_LIBRARY == 2 &&
                   CLSHIM_STATUS_NO_PLATFORM == 3 && CLSHIM_STATUS_NO_DEVICE == 4 && CLSHIM_STATUS_UNSAFE == 5 &&
                   CLSHIM_STATUS_LOADING == 6 && CLSHIM_STATUS_FAILED == 7 && CLSHIM_STATUS_UNKNOWN == 8,
               "statuses");
_Static_assert(CLSHIM_SUPPORT_UNAVAILABLE == 0 && CLSHIM_SUPPORT_NATIVE == 1 && CLSHIM_SUPPORT_EXACT == 2 &&
                   CLSHIM_SUPPORT_APPROXIMATE == 3,
               "levels of support");
_Static_assert(CLSHIM_REPORT_LOADED == 0 && CLSHIM_REPORT_DIAGNOSIS == 1 && CLSHIM_REPORT_LAST_SEEN == 2 &&
                   CLSHIM_REPORT_FORCED_DIAGNOSIS == 3 && CLSHIM_TEXT_FUNCTIONS == 1 && CLSHIM_TEXT_COLOUR == 2,
               "reports");

TEXT(clshim_finding, kind, 0);
TEXT(clshim_finding, subject, 1);
TEXT(clshim_finding, file, 2);
TEXT(clshim_finding, verdict, 3);
TEXT(clshim_finding, step, 4);
TEXT(clshim_finding, detail, 5);
TEXT(clshim_finding, remedy, 6);
TEXT(clshim_finding, origin, 7);

TEXT(clshim_device_report, name, 0);
TEXT(clshim_device_report, vendor, 1);
TEXT(clshim_device_report, version, 2);
TEXT(clshim_device_report, driver_version, 3);
FIELD(clshim_device_report, type, cl_device_type, WORDS(4));
FIELD(clshim_device_report, api_version, cl_uint, WORDS(4) + 8);
FIELD(clshim_device_report, usable, cl_bool, WORDS(4) + 12);
FIELD(clshim_device_report, age_seconds, cl_long, WORDS(4) + 16);
FIELD(clshim_device_report, id, const char*, WORDS(4) + 24);
FIELD(clshim_device_report, uuid, const char*, WORDS(5) + 24);
FIELD(clshim_device_report, pci_address, const char*, WORDS(6) + 24);
FIELD(clshim_device_report, driver_file, const char*, WORDS(7) + 24);
FIELD(clshim_device_report, memory_bytes, cl_ulong, WORDS(8) + 24);
FIELD(clshim_device_report, image_support, cl_bool, WORDS(8) + 32);
FIELD(clshim_device_report, extensions, const char*, WORDS(9) + 32);
FIELD(clshim_device_report, hidden, const char*, WORDS(10) + 32);
FIELD(clshim_device_report, same_hardware, const char*, WORDS(11) + 32);

TEXT(clshim_function_report, name, 0);
TEXT(clshim_function_report, group, 1);
FIELD(clshim_function_report, support, clshim_support, WORDS(2));
TEXT(clshim_function_report, note, 3);

TEXT(clshim_platform_report, name, 0);
TEXT(clshim_platform_report, vendor, 1);
TEXT(clshim_platform_report, version, 2);
FIELD(clshim_platform_report, device_count, size_t, WORDS(3));
FIELD(clshim_platform_report, devices, const clshim_device_report* const*, WORDS(4));
FIELD(clshim_platform_report, function_count, size_t, WORDS(5));
FIELD(clshim_platform_report, functions, const clshim_function_report* const*, WORDS(6));

FIELD(clshim_report, status, clshim_status, 0);
TEXT(clshim_report, summary, 1);
TEXT(clshim_report, source, 2);
TEXT(clshim_report, library, 3);
FIELD(clshim_report, finding_count, size_t, WORDS(4));
FIELD(clshim_report, findings, const clshim_finding* const*, WORDS(5));
FIELD(clshim_report, platform_count, size_t, WORDS(6));
FIELD(clshim_report, platforms, const clshim_platform_report* const*, WORDS(7));
FIELD(clshim_report, kind, clshim_report_kind, WORDS(8));
FIELD(clshim_report, setting_count, size_t, WORDS(9));
FIELD(clshim_report, settings, const char* const*, WORDS(10));

FIELD(clshim_build_request, size, size_t, 0);
FIELD(clshim_build_request, source_count, cl_uint, WORDS(1));
FIELD(clshim_build_request, sources, const char* const*, WORDS(2));
FIELD(clshim_build_request, lengths, const size_t*, WORDS(3));
TEXT(clshim_build_request, options, 4);
TEXT(clshim_build_request, folder, 5);
FIELD(clshim_build_request, max_bytes, cl_ulong, WORDS(6));

/* The checksum of the first 134 members' names, in order, is in the script beside this file. */
_Static_assert(offsetof(clshim_symbols, clGetKernelSuggestedLocalWorkSize) == WORDS(133), "clshim_symbols");
