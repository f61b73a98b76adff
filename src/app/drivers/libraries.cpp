#include "app/drivers/libraries.hpp"

#include "app/drivers/open_failure.hpp"
#include "app/form.hpp"

namespace clshim_impl::drivers {
namespace {

bool take_library_step(core::LibraryStep step, const Subject& subject, Work work, Observer& observer) {
  if (step == core::LibraryStep::load) return observer.survives_step(Step::load, subject, work);
  return observer.survives_step(Step::list_platforms, subject, [&] {
    const os::Locked locked(platform_listing);
    work();
  });
}

Finding finding_for(const Subject& subject, core::Outcome outcome, const char* detail) {
  switch (outcome) {
    case core::Outcome::not_opened:
      return explain_failure(subject, detail, &os::library_files);
    case core::Outcome::lacks_function:
      return {subject, Verdict::lacks_function, Step::resolve, {{"function", detail}}};
    case core::Outcome::no_platform:
      return {subject, Verdict::library_without_platform, Step::list_platforms};
    default:
      return {subject, Verdict::ok};
  }
}

}  // namespace

os::Lock platform_listing;

void open_library(core::Source& source, const Candidates& candidates, Observer& observer) {
  const auto subject_for = [&](const char* name, const char* file) {
    const auto is_it = [&](const Subject& known) { return known.library == name; };
    const auto known = std::find_if(candidates.libraries.begin(), candidates.libraries.end(), is_it);
    return Subject(Subject::Kind::library, known != candidates.libraries.end() ? known->name : name, name, file);
  };
  const auto take_step = [&](core::LibraryStep step, const char* name, Work work) {
    return take_library_step(step, subject_for(name, ""), work, observer);
  };
  const auto on_outcome = [&](const char* name, const char* file, core::Outcome outcome, const char* detail) {
    Finding finding = finding_for(subject_for(name, file), outcome, detail);
    const bool has_no_file = outcome == core::Outcome::not_opened && finding.subject.file.empty();
    if (has_no_file && !candidates.library_was_chosen) finding.verdict = Verdict::absent;
    observer.on_finding(finding);
  };

  core::Search search;
  for (const Subject& library : candidates.libraries) search.names.add(library.library.c_str());
  search.is_explicit = candidates.library_was_chosen;
  // The dynamic linker puts a preloaded library ahead of libclshim.so by itself. Calling it from there would loop.
  search.lets_preloaded_come_first = kForm != Form::shared_library;
  core::open_library(source, std::move(search), {take_step, on_outcome});
}

void open_resolver(core::Source& source, core::Resolver resolver, Observer& observer) {
  const Subject subject(Subject::Kind::resolver, "");
  const auto take_step = [&](core::LibraryStep step, const char* /*name*/, Work work) {
    return take_library_step(step, subject, work, observer);
  };
  const auto on_outcome = [&](const char* /*name*/, const char* /*file*/, core::Outcome outcome, const char* detail) {
    observer.on_finding(finding_for(subject, outcome, detail));
  };
  observer.announce(Step::resolve, subject);
  core::open_resolver(source, resolver, {take_step, on_outcome});
}

}  // namespace clshim_impl::drivers
