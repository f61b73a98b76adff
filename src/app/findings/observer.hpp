// How loading tells others what it is doing and what it has found.
#pragma once

#include <memory>

#include "app/findings/finding.hpp"
#include "core/base/function_ref.hpp"

namespace clshim_impl {

// By itself it takes each step and ignores each finding.
class Observer {
 public:
  // Runs `work`, which enters a library or a driver. The process may not survive that, so an observer that wants to
  // leave a trace does so first.
  virtual void take_step(Step /*step*/, const Subject& /*subject*/, Work work) { work(); }
  virtual void on_finding(const Finding& /*finding*/) {}

  // For a step that the caller goes on to take by itself.
  void announce(Step step, const Subject& subject);
  void found(const Subject& subject, Verdict verdict, Step step = Step::none, Facts facts = {});

  // Takes the step. An exception from the driver ends there, and becomes the result, which is otherwise null.
  std::unique_ptr<Finding> try_step(Step step, const Subject& subject, Work work);

  // The same, but the exception is reported as a finding. False if there was one.
  bool survives_step(Step step, const Subject& subject, Work work);
};

// Passes everything on to two observers. Either may be null.
class ObserverPair : public Observer {
 public:
  explicit ObserverPair(Observer* first = nullptr, Observer* second = nullptr) : first_(first), second_(second) {}

  void take_step(Step step, const Subject& subject, Work work) override;
  void on_finding(const Finding& finding) override;

 private:
  Observer* first_;
  Observer* second_;
};

// Also keeps the findings.
class Journal final : public ObserverPair {
 public:
  using ObserverPair::ObserverPair;
  void on_finding(const Finding& finding) override;

  std::vector<Finding> findings;
};

}  // namespace clshim_impl
