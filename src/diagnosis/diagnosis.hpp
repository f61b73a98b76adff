// Why a machine has no device, and what would help.
#pragma once

#include <string>
#include <string_view>

#include "diagnosis/evidence.hpp"

namespace clshim_impl {

// ---- Remedies ----

// Quotes the text as one word of a shell command. On Windows it is left as it is.
std::string shell_word(std::string_view text);

}  // namespace clshim_impl

namespace clshim_impl::diagnosis {

// The words that only reports need.

std::string remedy_of(const Finding& finding);

// For a library that the driver needs and the dynamic linker does not find.
std::string advice_to_supply(const std::string& library, const Subject& driver);

const char* word_for(Subject::NamedBy named_by);
const char* word_for(Origin origin);

// Names for the files that remedies make. A command that follows one must never replace anything.

// `start` and `suffix`, with a number between them if that file exists or is among `taken`.
std::string free_file_name(const std::string& start, const std::string& suffix,
                           const std::vector<std::string>& taken = {});

// Adds the fact "new_file" to each finding whose remedy makes one. No two get the same.
void name_new_files(std::vector<Finding>& findings);

// "this Flatpak" or "this snap", into which the host's packages do not reach. Elsewhere it is empty.
std::string this_bundle();

// Flatpak has an extension for each release of NVIDIA's driver.
inline constexpr char kUpdateFlatpak[] =
    "This Flatpak needs the extension org.freedesktop.Platform.GL.nvidia in the version of the host's driver. On the "
    "host, run: flatpak update";

std::string advice_to_set(std::string_view variable, std::string_view value);

// `packages` is such as "PoCL (Debian: pocl-opencl-icd)".
std::string advice_to_install(const std::string& packages);

// Which driver the GPU needs.
std::string advice_to_install(const os::Gpu& gpu, const Machine& machine);

// ---- Causes ----

// Such as "Permission denied".
std::string reason_of(const Refusal& refusal);

std::string advice_to_open(const std::string& node);

std::string remedy_in_container(const Vendor* vendor, const std::string& node);

// Why a driver fails, from the evidence and from what is known of machines.

// The links of the chain from a GPU to a program.
enum class Link { none, kernel_driver, device_node, driver, registration, loader, variable };

struct Cause {
  std::string_view word = {};  // for the public API; empty if the finding needs no more explaining
  Link link = Link::driver;
  std::string text = {};    // continues the finding's sentence
  std::string remedy = {};  // if there is one, it replaces the verdict's
};

inline constexpr char kNoHardware[] = "no-hardware";
inline constexpr char kUnknownCause[] = "unknown";

Cause find_cause(const Finding& finding, const Evidence& evidence, const Machine& machine);

// These also explain a GPU for which no finding speaks.
Cause cause_in_variables(const Evidence& evidence);
Cause cause_in_kernel_driver(const Vendor* vendor, const os::Gpu& gpu);
Cause cause_in_wsl();

// ---- Explanations ----
// A finding together with its evidence and its cause.

struct Explained {
  // These follow the name of the subject. The brief one is empty for a bystander, and lacks what only experts need.
  std::string detail() const;
  std::string brief() const;
  std::string remedy() const;

  Finding finding;
  Evidence evidence = {};
  Cause cause = {};
  bool is_bystander = false;  // it is about a driver that no GPU here needs
  bool needs_remedy = true;
};

std::vector<Explained> explain(const std::vector<Finding>& findings, const Retrials& retrials, const Machine& machine);

// For a machine on which every GPU works: what is merely unused or there twice is then no fault.
void drop_needless_remedies(std::vector<Explained>& findings);

// For each GPU: which OpenCL device it is, or which link between the two is broken.

struct GpuState {
  os::Gpu gpu;
  std::vector<std::string> device_ids;
  Link broken = Link::none;
  std::string detail = {};  // follows the GPU's title
  std::string remedy = {};
  std::string newer_driver = {};  // how it may get a later version of OpenCL than it has; or empty
  bool has_finding = false;       // whether the detail tells of one of the findings

  bool needs_help() const { return broken != Link::none || !remedy.empty(); }
};

std::vector<GpuState> trace_gpus(const Machine& machine, const std::vector<Explained>& findings);

// For the public API. It is empty for `none`.
const char* word_for(Link link);

// The status, with a summary that names the cause that matters most.
Conclusion headline(const Report& report, const std::vector<Explained>& findings, const std::vector<GpuState>& gpus);

// ---- The diagnosis ----
// Reports that are made without loading anything into this process.

struct Diagnosis {
  Report report;
  Conclusion conclusion;
  std::vector<Explained> findings;  // those of the report
  std::vector<GpuState> gpus;
};

// For a report that comes with no evidence.
Diagnosis unexplained(const Report& report, const Conclusion& conclusion);

// Tries every library and driver in helpers, and looks for the causes of what does not work.
Diagnosis diagnose(const AllSettings& settings, Candidates candidates, Journal& journal);

// The devices in the guard's cache, however old. Starts nothing.
Diagnosis last_seen(const AllSettings& settings, const Candidates& candidates, const Journal& journal);

}  // namespace clshim_impl::diagnosis
