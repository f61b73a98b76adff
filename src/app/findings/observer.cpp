#include "app/findings/observer.hpp"

#include <new>

#include "kit/exceptions.hpp"

namespace clshim_impl {
namespace {

std::unique_ptr<Finding> finding_for_exception(Step step, const Subject& subject, const char* message) {
  note_caught_exception();
  auto thrown = std::make_unique<Finding>(subject, Verdict::exception, step, Facts{{"message", message}});
  thrown->notice = "It is left out until the program starts again. An update of it may help.";
  return thrown;
}

}  // namespace

void Observer::announce(Step step, const Subject& subject) {
  take_step(step, subject, [] {});
}

void Observer::found(const Subject& subject, Verdict verdict, Step step, Facts facts) {
  on_finding({subject, verdict, step, facts});
}

std::unique_ptr<Finding> Observer::try_step(Step step, const Subject& subject, Work work) try {
  take_step(step, subject, work);
  return nullptr;
} catch (const std::exception& error) {
  // Our own lack of memory is no fault of the driver. Each C++ runtime has its own copy of this text.
  if (error.what() == std::bad_alloc().what()) throw;
  return finding_for_exception(step, subject, error.what());
} catch (...) {
  return finding_for_exception(step, subject, "");
}

bool Observer::survives_step(Step step, const Subject& subject, Work work) {
  const std::unique_ptr<Finding> thrown = try_step(step, subject, work);
  if (thrown) on_finding(*thrown);
  return !thrown;
}

void ObserverPair::take_step(Step step, const Subject& subject, Work work) {
  const auto through_second = [&] { second_ != nullptr ? second_->take_step(step, subject, work) : work(); };
  first_ != nullptr ? first_->take_step(step, subject, through_second) : through_second();
}

void ObserverPair::on_finding(const Finding& finding) {
  if (first_ != nullptr) first_->on_finding(finding);
  if (second_ != nullptr) second_->on_finding(finding);
}

void Journal::on_finding(const Finding& finding) {
  findings.push_back(finding);
  ObserverPair::on_finding(finding);
}

}  // namespace clshim_impl
