// All that the lower layers know of those above them.
#pragma once

#include "base/finding.hpp"

namespace clshim_core {

// By itself it ignores everything.
class Observer {
 public:
  // Told before the step is taken, since the process may not survive it.
  virtual void on_step(Step /*step*/, const Subject& /*subject*/) {}
  // This thread has come back from the steps that it last announced.
  virtual void on_return() {}
  virtual void on_finding(const Finding& /*finding*/) {}

  void found(const Subject& subject, Verdict verdict, Step step = Step::none, Facts facts = {});
};

// A step that is over when this goes out of scope. It may be announced later.
class Visit {
 public:
  explicit Visit(Observer& observer) : observer_(observer) {}
  Visit(Observer& observer, Step step, const Subject& subject) : observer_(observer) {
    observer.on_step(step, subject);
  }
  ~Visit() { observer_.on_return(); }
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;

 private:
  Observer& observer_;
};

// Passes everything on to its listeners. Those may be null.
class Relay : public Observer {
 public:
  explicit Relay(Observer* first = nullptr, Observer* second = nullptr) : listeners_{first, second} {}

  void on_step(Step step, const Subject& subject) override;
  void on_return() override;
  void on_finding(const Finding& finding) override;

 private:
  Observer* listeners_[2];
};

// Also keeps the findings.
class Journal final : public Relay {
 public:
  using Relay::Relay;
  void on_finding(const Finding& finding) override;

  std::vector<Finding> findings;
};

}  // namespace clshim_core
