#include "app/findings/finding.hpp"

namespace clshim_impl {

Subject::Subject(Kind its_kind, std::string_view its_name, std::string_view named_library,
                 std::string_view library_file)
    : kind(its_kind), name(its_name), library(named_library), file(library_file) {}

Finding::Finding(const Subject& about, Verdict its_verdict, Step failed_step, Facts its_facts)
    : subject(about), verdict(its_verdict), step(failed_step) {
  for (const auto& [name, value] : its_facts) add_fact(name, value);
}

void Finding::add_fact(std::string_view name, std::string_view value) { facts.emplace_back(name, value); }

std::string Finding::fact(std::string_view name) const {
  for (const auto& [its_name, value] : facts) {
    if (its_name == name) return value;
  }
  return {};
}

}  // namespace clshim_impl
