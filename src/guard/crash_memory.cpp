#include "guard/crash_memory.hpp"

#include <chrono>
#include <cstdlib>
#include <utility>

#include "guard/records.hpp"
#include "os/files.hpp"
#include "os/locked_file.hpp"
#include "os/system.hpp"

namespace clshim_core::guard {
namespace {

struct HeldNote {
  os::LockedFile file;
  Step step;
  std::string library;
};

thread_local HeldNote* note = nullptr;

std::atomic<std::uint64_t> first_use{0};  // tells apart processes that have one number, as in containers
std::atomic<unsigned> notes_made{0};
std::atomic<bool> is_exiting{false};

void take_note_back() { delete std::exchange(note, nullptr); }

std::string own_notes_prefix() { return concat({digits(os::process_id()), "-", digits(first_use.load()), "-"}); }

// An exit from a thread that is in no driver is the program's own choice, whatever its other threads are doing.
void withdraw_notes() {
  if (note != nullptr) return;
  is_exiting = true;
  const std::string prefix = own_notes_prefix();
  for (const std::string& file : os::list_folder(notes_folder())) {
    if (contains(file, prefix)) os::remove_file(file);
  }
}

}  // namespace

CrashMemory::CrashMemory(bool watches_builds)
    : program_(os::executable_path()), deaths_(read_deaths()), watches_builds_(watches_builds) {
  std::uint64_t never = 0;
  const auto now = static_cast<std::uint64_t>(std::chrono::steady_clock::now().time_since_epoch().count());
  if (first_use.compare_exchange_strong(never, now)) std::atexit(&withdraw_notes);
}

CrashMemory::~CrashMemory() { take_note_back(); }

void CrashMemory::leave_out(Candidates& candidates, Observer& observer) {
  for (const std::vector<Subject>* list : {&candidates.libraries, &candidates.drivers}) {
    for (const Subject& candidate : *list) libraries_.push_back(candidate.library);
  }
  for (Death& death : deaths_) {
    if (!death.is_ours) continue;
    if (death.seconds_left_out() == 0) {
      suspects_.push_back(&death);
      continue;
    }
    std::vector<Subject> others;
    for (const Subject& driver : candidates.drivers) {
      if (driver.library != death.subject.library) others.push_back(driver);
    }
    const bool is_candidate =
        death.subject.library.empty() ? !candidates.libraries.empty() : others.size() < candidates.drivers.size();
    if (!is_candidate) continue;
    candidates.libraries.clear();
    candidates.drivers.swap(others);
    observer.on_finding(finding_of(death, Verdict::left_out));
  }
}

std::int64_t CrashMemory::last_death() const {
  std::int64_t last = 0;
  for (const Death& death : deaths_) last = std::max(last, death.is_ours ? death.time : 0);
  return last;
}

void CrashMemory::finish_loading() {
  has_loaded_ = true;
  take_note_back();
  for (const Death* death : suspects_) {
    const bool comes_later = death->step == Step::list_devices || (death->step > Step::list_devices && watches_builds_);
    if (!comes_later) os::remove_file(death->note);
  }
}

void CrashMemory::on_step(Step step, const Subject& subject) {
  const bool is_driver = subject.kind == Subject::Kind::driver;
  if (!is_driver && subject.kind != Subject::Kind::library) return take_note_back();
  const std::string library = is_driver ? subject.library : "";
  Suspicion suspicion = Suspicion::none;
  for (const Death* death : suspects_) {
    if (death->subject.library.empty()) suspicion = std::max(suspicion, Suspicion::shared);
    if (death->subject.library == library) suspicion = Suspicion::own;
  }
  if (note == nullptr) {
    const std::string path = concat({notes_folder(), "/", own_notes_prefix(), digits(notes_made++), kNoteSuffix});
    note = new HeldNote{{path, std::chrono::milliseconds(100)}, step, {}};
  }
  note->step = step;
  note->library = library;
  if (is_exiting) return take_note_back();

  // Finding files takes time, and only a second death needs them.
  std::vector<std::string> libraries;
  if (suspicion != Suspicion::none && library.empty()) assign(libraries, libraries_);
  if (suspicion != Suspicion::none && !library.empty()) libraries.push_back(library);
  note->file.write(note_text(program_, step, subject, suspicion, libraries));
}

void CrashMemory::on_return() {
  if (note == nullptr) return;
  for (const Death* death : suspects_) {
    const bool is_same = death->subject.library.empty() ? has_loaded_.load() : death->subject.library == note->library;
    if (is_same && death->step == note->step) os::remove_file(death->note);
  }
  if (has_loaded_) take_note_back();  // until then, one file serves every step
}

}  // namespace clshim_core::guard
