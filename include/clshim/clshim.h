/* The whole C API of clshim: the kit, with the guard, starts in the background, and reports. */
#ifndef CLSHIM_CLSHIM_H
#define CLSHIM_CLSHIM_H

#include <clshim/kit.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Recovery and the guard. Neither loads anything. ---- */

/* Call at the top of main to make this program its own guard helper. It does not return in a helper process. */
void clshim_run_helper(void);

/* The same for a program whose own destructors and atexit functions may run in a helper. Its trials also see a driver
 * that crashes in its library's destructor. */
void clshim_run_helper_with_destructors(void);

/* Deletes the stored results of trials and recovery's records of every program, so that the next start tries every
 * driver again. */
void clshim_forget_verdicts(void);

/* ---- Starting without blocking. None of these waits. ---- */

/* Does the work of clshim_get_status on a new thread, and there calls `callback`, which may be NULL. Set options first.
 * Let the callback come before the program exits: drivers may crash if they are torn down while they start. */
typedef void (*clshim_status_callback)(clshim_status status, void* user_data);
cl_int clshim_start_in_background(clshim_status_callback callback, void* user_data);

/* The status so far. It starts nothing. */
clshim_status clshim_peek_status(void);

/* Ends the guard's trials for the loading and the diagnoses that have begun. Drivers whose trials were still running
 * are left out of this process, and nothing is remembered against them. */
void clshim_give_up_trials(void);

/* ---- Reports ---- */

/* A file or device node that the system refused a driver. */
typedef struct clshim_refusal {
  const char* path;
  const char* reason; /* such as "Permission denied" */
} clshim_refusal;

typedef struct clshim_finding {
  const char* kind;    /* "library", "driver", "layer", "setting" or "process" */
  const char* subject; /* the name, registration or variable */
  const char* file;    /* the library that it leads to, or "" */
  const char* verdict; /* "ok", or a word from the troubleshooting page */
  const char* step;    /* the step that failed, or "" */
  const char* detail;
  const char* remedy;
  const char* origin; /* what named the driver: "file", "registry", "option" or a variable; otherwise "" */
  const char* brief;  /* the detail for a short report, or "" if it is about a driver that no GPU here needs */

  /* What the diagnosis saw when it tried a failed driver again. */
  const char* cause;        /* a word from docs/troubleshooting.md, or "" */
  const char* driver_error; /* the error with which it listed no platform or no device, or "" */
  const char* last_words;   /* the end of what it printed, or "" */
  const char* unwatched;    /* why its refusals could not be recorded, or "" */
  size_t refusal_count;
  const clshim_refusal* const* refusals; /* the most telling first */
} clshim_finding;

/* A GPU as the system sees it, whether or not OpenCL does. */
typedef struct clshim_gpu_report {
  const char* name;    /* such as "AMD GPU at 0000:03:00.0" */
  const char* address; /* on the PCI bus, or else the system's name for it */
  cl_uint vendor_id;   /* PCI's numbers, or 0 */
  cl_uint model_id;
  const char* kernel_driver; /* or "" */
  const char* devices;       /* the IDs of its OpenCL devices, separated by commas */
  const char* broken_link;   /* "kernel-driver", "device-node", "driver", "registration", "loader", "variable" or "" */
  const char* detail;
  const char* remedy;
  const char* newer_driver; /* for a GPU that works below OpenCL 3.0, how it may get a later version; otherwise "" */
} clshim_gpu_report;

typedef struct clshim_device_report {
  const char* name;
  const char* vendor;
  const char* version;
  const char* driver_version;
  cl_device_type type;
  cl_uint api_version;     /* the lowest of platform, device and CLSHIM_MAX_VERSION: 120 for 1.2 */
  cl_bool usable;          /* it is available and, where a helper tried it, ran a kernel */
  cl_long age_seconds;     /* time since it was seen */
  const char* id;          /* as clshim_device_id */
  const char* uuid;        /* or "" */
  const char* pci_address; /* such as "0000:65:00.0", or "" */
  const char* driver_file; /* or "" where a layer conceals it */
  cl_ulong memory_bytes;
  cl_bool image_support;
  const char* extensions;
  const char* hidden;        /* why programs do not see it, or "" */
  const char* same_hardware; /* the IDs that other drivers have for it, separated by commas */
  const char* product;       /* the name to show to people: "AMD Radeon RX 7900 XTX" where `name` is "gfx1100" */
  cl_bool integrated;        /* it is a GPU inside the processor, or shares the host's memory */
} clshim_device_report;

typedef struct clshim_function_report {
  const char* name;
  const char* group; /* the OpenCL version or the extension that introduced it */
  clshim_support support;
  const char* note;
  cl_uint added_queries; /* for a clGet*Info function: how many newer names clshim answers if the driver does not */
} clshim_function_report;

typedef struct clshim_platform_report {
  const char* name;
  const char* vendor;
  const char* version;
  size_t device_count;
  const clshim_device_report* const* devices;
  size_t function_count;
  const clshim_function_report* const* functions; /* as served on the oldest device that has each */
} clshim_platform_report;

typedef enum clshim_report_kind {
  CLSHIM_REPORT_LOADED = 0,    /* what loading saw in this process; loads if no call has yet */
  CLSHIM_REPORT_DIAGNOSIS = 1, /* what clshim-probe shows: tries everything afresh in helpers, loads nothing here */
  CLSHIM_REPORT_LAST_SEEN = 2, /* the devices in the guard's cache; loads nothing and starts nothing */
  CLSHIM_REPORT_FORCED_DIAGNOSIS = 3 /* the diagnosis even if OpenCL is turned off, with the status if it were on */
} clshim_report_kind;

typedef struct clshim_report {
  clshim_status status;
  const char* summary;
  const char* source;  /* "library", "drivers", "resolver" or "none" */
  const char* library; /* as clshim_library_path */
  size_t finding_count;
  const clshim_finding* const* findings;
  size_t platform_count;
  const clshim_platform_report* const* platforms; /* as programs see them, followed by the hidden ones */
  clshim_report_kind kind;
  size_t setting_count;
  const char* const* settings; /* the options and variables in force, as "name=value" */
  size_t gpu_count;
  const clshim_gpu_report* const* gpus; /* only in a diagnosis */
} clshim_report;

/* NULL only for an unknown kind or lack of memory. */
const clshim_report* clshim_create_report(clshim_report_kind kind);
void clshim_free_report(const clshim_report* report);

#define CLSHIM_TEXT_FUNCTIONS 1     /* list every function */
#define CLSHIM_TEXT_COLOUR 2        /* for a terminal */
#define CLSHIM_TEXT_VERBOSE 4       /* with all the evidence, and the drivers that no GPU here needs */
#define CLSHIM_TEXT_NEWER_DRIVERS 8 /* say how each GPU may get a later version of OpenCL */

/* A report in the words of clshim-probe, for a bug tracker. A NULL `report` stands for a new forced diagnosis.
 * Give the result to clshim_free_text. It is NULL for lack of memory. */
char* clshim_report_text(const clshim_report* report, cl_bitfield flags);

#ifdef __cplusplus
}
#endif

#endif
