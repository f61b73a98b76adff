// All that the lower layers know of those above them.
#pragma once

#include "base/finding.hpp"

namespace clshim_core {

// By itself it ignores everything.
class Observer {
 public:
  // Told before the step is taken, since the process may not survive it.
  virtual void on_step(Step /*step*/, const Subject& /*subject*/) {}
  virtual void on_finding(const Finding& /*finding*/) {}

  void found(const Subject& subject, Verdict verdict, Step step = Step::none, Facts facts = {});
};

// Keeps the findings, and passes everything on to its listeners.
class Journal final : public Observer {
 public:
  explicit Journal(std::initializer_list<Observer*> listeners = {}) : listeners_(listeners) {}

  void on_step(Step step, const Subject& subject) override;
  void on_finding(const Finding& finding) override;

  std::vector<Finding> findings;

 private:
  std::vector<Observer*> listeners_;
};

}  // namespace clshim_core
