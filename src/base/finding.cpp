#include "base/finding.hpp"

namespace clshim_core {

Subject::Subject(Kind its_kind, std::string_view its_name, std::string_view named_library,
                 std::string_view library_file)
    : kind(its_kind), name(its_name), library(named_library), file(library_file) {}
Subject::Subject(const Subject& other) = default;
Subject& Subject::operator=(const Subject& other) = default;
Subject::~Subject() = default;

Finding::Finding(const Subject& about, Verdict its_verdict, Step failed_step, Facts its_facts)
    : subject(about), verdict(its_verdict), step(failed_step), facts(its_facts.begin(), its_facts.end()) {}
Finding::Finding(const Finding& other) = default;
Finding& Finding::operator=(const Finding& other) {
  subject = other.subject;
  verdict = other.verdict;
  step = other.step;
  assign(facts, other.facts);
  ending = other.ending;
  return *this;
}
Finding::~Finding() = default;

}  // namespace clshim_core
