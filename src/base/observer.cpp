#include "base/observer.hpp"

namespace clshim_core {

void Observer::found(const Subject& subject, Verdict verdict, Step step, Facts facts) {
  on_finding({subject, verdict, step, facts});
}

void Relay::on_step(Step step, const Subject& subject) {
  for (Observer* listener : listeners_) {
    if (listener != nullptr) listener->on_step(step, subject);
  }
}

void Relay::on_return() {
  for (Observer* listener : listeners_) {
    if (listener != nullptr) listener->on_return();
  }
}

void Relay::on_finding(const Finding& finding) {
  for (Observer* listener : listeners_) {
    if (listener != nullptr) listener->on_finding(finding);
  }
}

void Journal::on_finding(const Finding& finding) {
  findings.push_back(finding);
  Relay::on_finding(finding);
}

}  // namespace clshim_core
