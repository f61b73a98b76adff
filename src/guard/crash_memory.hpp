// Notes on disk which driver each thread is in, and acts on what earlier starts left behind.
#pragma once

#include <atomic>

#include "base/candidates.hpp"
#include "base/observer.hpp"
#include "guard/deaths.hpp"

namespace clshim_core::guard {

class CrashMemory final : public Observer {
 public:
  // `watches_builds`: contexts and builds are announced too.
  explicit CrashMemory(bool watches_builds);
  ~CrashMemory();
  CrashMemory(const CrashMemory&) = delete;
  CrashMemory& operator=(const CrashMemory&) = delete;

  // Takes out what has ended this program twice, and the library if it would load that.
  void leave_out(Candidates& candidates, Observer& observer);

  // Whether a death is still unexplained, so that each driver should be entered by itself.
  bool is_careful() const { return !suspects_.empty(); }
  std::int64_t last_death() const;

  void finish_loading();

  void on_step(Step step, const Subject& subject) override;
  void on_return() override;

 private:
  std::string program_;
  std::vector<Death> deaths_;
  std::vector<const Death*> suspects_;  // ours that leave nothing out; they count until this process ends
  std::vector<std::string> libraries_;  // all that the system's library stands for
  bool watches_builds_;
  std::atomic<bool> has_loaded_{false};
};

}  // namespace clshim_core::guard
