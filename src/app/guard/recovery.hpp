// Lets a program start although a driver has ended it before.
//
// A start leaves a mark on disk while it is inside a driver. A mark whose owner has ended proves nothing, since Ctrl-C
// leaves one too. It only makes the next start look for evidence: a driver that fails a trial, or one that is caught
// crashing. docs/guard.md has the rules.
#pragma once

#include "app/drivers/open.hpp"
#include "app/guard/left_out.hpp"
#include "app/guard/passes.hpp"
#include "app/guard/trials.hpp"

namespace clshim_impl::guard {

class Recovery final : public Observer {
 public:
  // `candidates` is all that the program could load. With `watches_all_builds`, it is under the guard.
  Recovery(const Program& program, const Marks& marks, const Candidates& candidates, bool watches_all_builds);

  // Takes out of `candidates` what there is evidence against, and tells the user of each.
  void screen(Candidates& candidates, const Trials& trials, Observer& observer);

  void begin_loading(const Candidates& candidates, VersionSettings versions);
  void finish_loading(drivers::Opened& opened);

  bool watches_builds() const { return watches_all_builds_ || first_repaired() != nullptr; }
  void take_step(Step step, const Subject& subject, Work work) override;

 private:
  bool do_ends_call_for_trials() const;
  std::optional<Lifetime> sentence_for(const Finding& fault, const Candidates& candidates,
                                       const std::vector<LeftOut>& earlier) const;
  void run_trials(const Candidates& candidates, const Trials& trials, const std::vector<LeftOut>& earlier);
  void withdraw_repairs(const Candidates& candidates);
  void convict(LeftOut record);

  std::uint64_t number_of(const Subject& driver) const;
  const Subject* first_repaired() const;
  std::optional<Lifetime> lifetime_if_caught(Step step, const Subject& subject) const;

  Program program_;
  const Marks& marks_;
  LeftOutRecords records_;
  Passes passes_;
  bool watches_all_builds_;

  unsigned streak_;                // of the ended starts before this one
  bool is_watching_;               // for crashes
  bool is_machine_short_ = false;  // of processes or memory, as a trial has shown
  std::vector<LeftOut> unstored_;  // records that could not be written
  std::vector<Subject> drivers_;   // that this start loads

  bool is_loading_ = false;
  std::string mark_of_loading_;
  std::unique_ptr<drivers::Opened> started_one_by_one_;
};

}  // namespace clshim_impl::guard
