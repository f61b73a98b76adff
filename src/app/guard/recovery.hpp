// Lets a program start although a driver has ended it before.
//
// A start leaves a mark on disk while it is inside a driver. A mark whose owner has ended proves nothing, since Ctrl-C
// leaves one too. It only makes the next start look for evidence: a driver that fails a trial, or one that is caught
// crashing. Nothing else leaves a driver out.
#pragma once

#include "app/drivers/open.hpp"
#include "app/guard/left_out.hpp"
#include "app/guard/marks.hpp"
#include "app/guard/trials.hpp"

namespace clshim_impl::guard {

class Recovery final : public Observer {
 public:
  // `prefix` is that of the program's files, and `candidates` is all that it could load.
  Recovery(const Program& program, const std::string& prefix, const Candidates& candidates)
      : prefix_(prefix), marks_(prefix), records_(program, prefix, candidates) {}

  // Takes out of `candidates` what there is evidence against, and tells the user of each.
  void screen(Candidates& candidates, Trials& trials, Observer& observer);

  void begin_loading(const Candidates& candidates, VersionSettings versions);
  void finish_loading(drivers::Opened& opened);

  void take_step(Step step, const Subject& subject, Work work) override;

 private:
  std::vector<LeftOut> run_trials(Candidates& candidates, const Trials& trials, const std::vector<LeftOut>& earlier);

  std::string prefix_;
  Marks marks_;
  LeftOutRecords records_;
  bool is_watching_ = false;       // for crashes
  bool is_machine_short_ = false;  // of processes or memory, as a trial has shown
  std::unique_ptr<drivers::Opened> started_one_by_one_;
};

}  // namespace clshim_impl::guard
