#include "base/observer.hpp"

namespace clshim_core {

void Observer::found(const Subject& subject, Verdict verdict, Step step, Facts facts) {
  on_finding({subject, verdict, step, facts});
}

void Journal::on_step(Step step, const Subject& subject) {
  for (Observer* listener : listeners_) listener->on_step(step, subject);
}

void Journal::on_return() {
  for (Observer* listener : listeners_) listener->on_return();
}

void Journal::on_finding(const Finding& finding) {
  findings.push_back(finding);
  for (Observer* listener : listeners_) listener->on_finding(finding);
}

}  // namespace clshim_core
