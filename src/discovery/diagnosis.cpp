#include "discovery/diagnosis.hpp"

#include "base/text.hpp"
#include "discovery/registrations.hpp"
#include "guard/screening.hpp"

namespace clshim::discovery {
namespace {

struct KnownDriver {
  const char* library;
  const char* icd_name;
};

constexpr KnownDriver kKnownDrivers[] = {
    {"libnvidia-opencl.so.1", "nvidia.icd"},
    {"libamdocl64.so", "amdocl64.icd"},
    {"/opt/rocm/lib/libamdocl64.so", "amdocl64.icd"},
    {"/usr/lib/x86_64-linux-gnu/intel-opencl/libigdrcl.so", "intel.icd"},
    {"/usr/lib64/intel-opencl/libigdrcl.so", "intel.icd"},
    {"libRusticlOpenCL.so.1", "rusticl.icd"},
    {"libpocl.so.2", "pocl.icd"},
};

bool holds(const std::vector<std::string>& list, const std::string& item) {
  return std::find(list.begin(), list.end(), item) != list.end();
}

void find_unregistered(const std::vector<Candidate>& in_use, std::vector<Finding>& findings) {
  // A driver that only OCL_ICD_VENDORS hides is registered all the same.
  std::vector<Finding> ignored;
  std::vector<Candidate> registered = chosen_drivers({kSystemVendorFolder}, ignored);
  registered.insert(registered.end(), in_use.begin(), in_use.end());
  std::vector<std::string> files(registered.size());
  std::transform(registered.begin(), registered.end(), files.begin(),
                 [](const Candidate& c) { return os::real_library_file(c.library); });

  const std::string chosen = os::trusted_variable("OCL_ICD_VENDORS");
  const std::string folder = os::file_info(chosen).kind == os::FileKind::folder ? chosen : kSystemVendorFolder;
  for (const KnownDriver& known : kKnownDrivers) {
    const std::string file = os::real_library_file(known.library);
    if (file.empty() || holds(files, file)) continue;
    files.push_back(file);
    findings.push_back({"driver", known.library, file, "unregistered", "register",
                        "is installed but not registered, so no program uses it",
                        register_command(known.library, folder + '/' + known.icd_name)});
  }
}

bool lists_platform(const Report& report, const PlatformReport& wanted) {
  return std::any_of(report.platforms.begin(), report.platforms.end(), [&](const PlatformReport& platform) {
    return platform.name == wanted.name && platform.version == wanted.version;
  });
}

void judge_drivers(const Candidates& candidates, const guard::Screening& screening, std::vector<Finding>& findings) {
  std::vector<std::string> files;
  for (std::size_t i = 0; i < candidates.drivers.size(); ++i) {
    const Finding about{"driver", candidates.drivers[i].subject, os::real_library_file(candidates.drivers[i].library)};
    const auto twin = static_cast<std::size_t>(std::find(files.begin(), files.end(), about.file) - files.begin());
    files.push_back(about.file);
    if (twin < i && !about.file.empty()) {
      findings.push_back(duplicate_of(candidates.drivers[twin].subject, about));
      continue;
    }
    const guard::Outcome& alone = screening.drivers[i];
    const bool is_unseen = screening.result.source == "library" && !screening.result.platforms.empty() &&
                           !alone.report.platforms.empty() &&
                           !lists_platform(screening.result, alone.report.platforms[0]);
    if (alone.fault) {
      findings.push_back(*alone.fault);
    } else if (is_unseen) {
      findings.push_back(about.judged("unseen", "list platforms", "works, but the system's loader does not list it",
                                      "Register it in a clean .icd file, or set CLSHIM_DRIVERS=registered."));
    } else {
      findings.insert(findings.end(), alone.report.findings.begin(), alone.report.findings.end());
    }
  }
}

// Every distinct file that the library's names could open, the winner first.
std::vector<Finding> installed_libraries(const Candidates& candidates) {
  std::vector<Finding> libraries;
  std::vector<std::string> seen;
  for (const Candidate& candidate : candidates.libraries) {
    for (const std::string& file : os::library_files(candidate.library)) {
      if (holds(seen, os::real_path(file)) || !os::foreign_architecture(file).empty()) continue;
      seen.push_back(os::real_path(file));
      libraries.push_back({"library", candidate.subject, file});
    }
  }
  return libraries;
}

void judge_libraries(const Candidates& candidates, const guard::Screening& screening, std::vector<Finding>& findings) {
  if (candidates.libraries.empty()) return;
  const std::vector<Finding> installed = installed_libraries(candidates);
  std::vector<Finding> judged;
  if (!screening.library) {
    if (!installed.empty()) {
      judged.push_back(installed[0].judged("bypassed", "", "would load a driver that must be left out", ""));
    }
  } else if (screening.library->fault) {
    judged.push_back(*screening.library->fault);
  } else {
    // With no registration to go by, the library's own view of the drivers is all there is.
    for (const Finding& finding : screening.library->report.findings) {
      if (finding.verdict != "absent" && (finding.kind == "library" || candidates.drivers.empty())) {
        judged.push_back(finding);
      }
    }
  }
  if (judged.empty()) {
    judged.push_back(
        {"library", candidates.libraries[0].subject, "", "no-loader", "load", "is not installed",
         os::kFamily == os::Family::unix_like
             ? "Install an OpenCL loader (Debian, Ubuntu: ocl-icd-libopencl1) and your GPU's OpenCL driver."
             : "Install your GPU's driver."});
  }

  // A loader that overlooks a sound registration of a working driver does not read registrations at all.
  const bool is_misread =
      std::any_of(findings.begin(), findings.end(), [](const Finding& f) { return f.verdict == "misread"; });
  const bool overlooks = !screening.result.platforms.empty() && !is_misread;
  std::vector<std::string> tried;
  for (Finding& finding : judged) {
    tried.push_back(os::real_path(finding.file));
    if (finding.kind == "library" && finding.verdict == "no-platform" && overlooks) {
      finding = finding.judged("stub", finding.step,
                               "finds no platform although a driver works: it may be a stub for linking",
                               "Take it off the library search path, or set CLSHIM_LIBRARY to a real loader.");
    }
  }
  for (const Finding& copy : installed) {
    if (holds(tried, os::real_path(copy.file)) || &copy == installed.data()) continue;
    judged.push_back(copy.judged("shadowed", "", "is hidden by " + installed[0].file,
                                 "To use this copy, set CLSHIM_LIBRARY=" + shell_word(copy.file)));
  }
  findings.insert(findings.begin(), judged.begin(), judged.end());
}

}  // namespace

Report diagnose(const Settings& settings, const Candidates& candidates, std::vector<Finding> findings) {
  const guard::Screening screening = guard::screen(candidates, guard::Trials(settings, guard::Trials::Cache::refresh));
  if (screening.helper_fault) {
    findings.push_back(*screening.helper_fault);
    return {CLSHIM_STATUS_FAILED, "OpenCL could not be examined: no helper program runs.", "none", "", findings, {}};
  }
  judge_drivers(candidates, screening, findings);
  judge_libraries(candidates, screening, findings);
  if (settings.library.empty() && settings.drivers.empty() && os::kFamily == os::Family::unix_like) {
    find_unregistered(candidates.drivers, findings);
  }
  Report report = screening.result;
  report.findings = std::move(findings);
  conclude(report);
  if (report.status == CLSHIM_STATUS_READY && std::any_of(report.findings.begin(), report.findings.end(), is_fatal)) {
    report.summary += " Programs that run without the guard (CLSHIM_GUARD=1) may crash or hang.";
  }
  return report;
}

Report last_seen(const Settings& settings, const Candidates& candidates) {
  Report report = guard::recall(candidates, guard::Trials(settings, guard::Trials::Cache::use));
  conclude(report);
  if (report.platforms.empty()) report.summary = "No guarded start has seen an OpenCL device yet.";
  return report;
}

}  // namespace clshim::discovery
