#include "app/findings/conclusion.hpp"

#include "app/findings/words.hpp"

namespace clshim_impl {
namespace {

// The finding that best explains why there is no device, or null.
const Finding* main_cause(const std::vector<Finding>& findings, Origin origin) {
  const Finding* cause = nullptr;
  for (const Finding& finding : findings) {
    if (finding.subject.kind == Subject::Kind::layer) continue;
    // A library cannot be the cause if the drivers were opened without one.
    if (finding.subject.kind == Subject::Kind::library && origin == Origin::drivers) continue;
    if (weight_of(finding.verdict) > (cause != nullptr ? weight_of(cause->verdict) : Weight::none)) cause = &finding;
  }
  return cause;
}

}  // namespace

Conclusion conclude(Origin origin, std::size_t platforms, std::size_t usable_devices,
                    const std::vector<Finding>& findings) {
  const Finding* const cause = usable_devices == 0 ? main_cause(findings, origin) : nullptr;
  const core::Status status =
      core::status_from_counts(origin, platforms, usable_devices, cause != nullptr ? "the " + clause_of(*cause) : "");
  const bool is_unsafe = cause != nullptr && weight_of(cause->verdict) == Weight::fatal;
  return {is_unsafe ? CLSHIM_STATUS_UNSAFE : status.code, status.sentence.c_str()};
}

}  // namespace clshim_impl
