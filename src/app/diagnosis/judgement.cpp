#include "app/diagnosis/judgement.hpp"

#include <algorithm>

#include "app/os/libraries.hpp"

namespace clshim_impl::diagnosis {
namespace {

bool holds(const std::vector<std::string>& list, const std::string& item) {
  return std::find(list.begin(), list.end(), item) != list.end();
}

bool lists_platform(const Report& report, const PlatformReport& wanted) {
  return std::any_of(report.platforms.begin(), report.platforms.end(), [&](const PlatformReport& platform) {
    return platform.name == wanted.name && platform.version == wanted.version;
  });
}

// Every distinct file that the library's names could open, the winner first.
std::vector<Subject> installed_libraries(const Candidates& candidates) {
  std::vector<Subject> libraries;
  std::vector<std::string> seen;
  for (const Subject& candidate : candidates.libraries) {
    for (const std::string& file : os::library_files(candidate.library)) {
      if (holds(seen, os::real_path(file)) || !os::foreign_architecture(file).empty()) continue;
      seen.push_back(os::real_path(file));
      libraries.push_back(candidate);
      libraries.back().file = file;
    }
  }
  return libraries;
}

// Whether a driver works whose registration any loader would follow.
bool has_plain_working_driver(const Candidates& candidates, const guard::Screening& screening) {
  for (std::size_t i = 0; i < candidates.drivers.size(); ++i) {
    const Subject& driver = candidates.drivers[i];
    const Report& alone = screening.drivers[i].report;
    if (!driver.is_repaired() && driver.named_by != Subject::NamedBy::other_folder && !alone.platforms.empty())
      return true;
  }
  return false;
}

bool is_of_registered_driver(const std::string& platform_name, const guard::Screening& screening) {
  for (const guard::Outcome& driver : screening.drivers) {
    for (const PlatformReport& platform : driver.report.platforms) {
      if (platform.name == platform_name) return true;
    }
  }
  return false;
}

}  // namespace

std::vector<std::string> single_out_own_drivers(guard::Screening& screening) {
  std::vector<std::string> names;
  if (!screening.library) return names;
  guard::Outcome& library = *screening.library;
  for (const PlatformReport& platform : library.report.platforms) {
    if (!is_of_registered_driver(platform.name, screening)) names.push_back(platform.name);
  }
  if (!library.fault) return names;
  const std::string culprit = library.fault->fact("entered");
  if (culprit.empty() || culprit == library.fault->subject.name || is_of_registered_driver(culprit, screening))
    return names;
  library.fault->subject = {Subject::Kind::driver, culprit};
  return {culprit};
}

void judge_drivers(const Candidates& candidates, const guard::Screening& screening, std::vector<Finding>& findings) {
  std::vector<std::string> files;
  for (std::size_t i = 0; i < candidates.drivers.size(); ++i) {
    Subject driver = candidates.drivers[i];
    driver.file = os::real_library_file(driver.library);
    const auto twin = static_cast<std::size_t>(std::find(files.begin(), files.end(), driver.file) - files.begin());
    files.push_back(driver.file);
    if (twin < i && !driver.file.empty()) {
      findings.push_back({driver, Verdict::duplicate, Step::load, {{"first", candidates.drivers[twin].name}}});
      continue;
    }
    const guard::Outcome& alone = screening.drivers[i];
    const bool is_unseen = !driver.is_repaired() && screening.result.origin == Origin::library &&
                           !screening.result.platforms.empty() && !alone.report.platforms.empty() &&
                           !lists_platform(screening.result, alone.report.platforms[0]);
    if (alone.fault || is_unseen) {
      findings.push_back(alone.fault.value_or(Finding(driver, Verdict::unseen, Step::list_platforms)));
    } else {
      for (const Finding& finding : alone.report.findings)
        findings.emplace_back(finding).subject.named_by = driver.named_by;
    }
  }
}

void judge_libraries(const Candidates& candidates, const guard::Screening& screening,
                     const std::vector<std::string>& own_drivers, std::vector<Finding>& findings) {
  if (candidates.libraries.empty()) return;
  const std::vector<Subject> installed = installed_libraries(candidates);
  std::vector<Finding> judged;
  const bool has_died_in_driver =
      screening.library && screening.library->fault && screening.library->fault->subject.kind == Subject::Kind::driver;
  if ((!screening.library || has_died_in_driver) && !installed.empty())
    judged.emplace_back(installed[0], Verdict::bypassed_for_driver);
  if (screening.library && screening.library->fault) {
    judged.push_back(*screening.library->fault);
  } else if (screening.library) {
    for (const Finding& finding : screening.library->report.findings) {
      const bool is_wanted = finding.subject.kind == Subject::Kind::library || candidates.drivers.empty() ||
                             holds(own_drivers, finding.subject.name);
      if (finding.verdict != Verdict::absent && is_wanted) judged.push_back(finding);
    }
  }
  if (judged.empty()) judged.emplace_back(candidates.libraries[0], Verdict::no_loader, Step::load);

  // A loader that overlooks a sound registration of a working driver does not read registrations at all.
  const bool overlooks = has_plain_working_driver(candidates, screening);
  std::vector<std::string> tried;
  for (Finding& finding : judged) {
    tried.push_back(os::real_path(finding.subject.file));
    if (holds(own_drivers, finding.subject.name) && !candidates.library_was_chosen && !installed.empty())
      finding.add_fact("only_known_to", installed[0].file);
    if (finding.verdict == Verdict::library_without_platform && overlooks) finding.verdict = Verdict::stub;
    if (finding.verdict == Verdict::library_without_platform && !candidates.drivers.empty())
      finding.verdict = Verdict::library_with_failed_drivers;
  }
  for (const Subject& copy : installed) {
    if (holds(tried, os::real_path(copy.file)) || &copy == installed.data()) continue;
    judged.push_back({copy, Verdict::shadowed, Step::none, {{"winner", installed[0].file}}});
  }
  findings.insert(findings.begin(), judged.begin(), judged.end());
}

}  // namespace clshim_impl::diagnosis
