#include "app/diagnosis/report_text.hpp"

#include <memory>

#include "kit/owned_text.hpp"

char* clshim_report_text(const clshim_report* report, cl_bitfield flags) try {
  const std::unique_ptr<const clshim_report, decltype(&clshim_free_report)> own(
      report == nullptr ? clshim_create_report(CLSHIM_REPORT_FORCED_DIAGNOSIS) : nullptr, &clshim_free_report);
  if (own) report = own.get();
  return report != nullptr ? clshim_impl::text_for_caller(clshim_impl::diagnosis::as_text(*report, flags)) : nullptr;
} catch (const std::exception&) {
  return nullptr;
}
