// A finding together with its evidence and its cause.
#pragma once

#include "app/diagnosis/causes.hpp"

namespace clshim_impl::diagnosis {

struct Explained {
  // These follow the name of the subject. The brief one is empty for a bystander, and lacks what only experts need.
  std::string detail() const;
  std::string brief() const;
  std::string remedy() const;

  Finding finding;
  Evidence evidence = {};
  Cause cause = {};
  bool is_bystander = false;  // it is about a driver that no GPU here needs
  bool needs_remedy = true;
};

std::vector<Explained> explain(const std::vector<Finding>& findings, const Retrials& retrials, const Machine& machine);

// For a machine on which every GPU works: what is merely unused or there twice is then no fault.
void drop_needless_remedies(std::vector<Explained>& findings);

}  // namespace clshim_impl::diagnosis
