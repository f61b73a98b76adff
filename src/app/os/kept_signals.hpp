#pragma once

namespace clshim_impl::os {

// Puts back the signal handlers that are replaced while it exists, and on Windows the filter of unhandled exceptions.
// Several threads may each hold one.
class KeptSignals {
 public:
  explicit KeptSignals(bool is_wanted) noexcept;
  ~KeptSignals();
  KeptSignals(const KeptSignals&) = delete;
  KeptSignals& operator=(const KeptSignals&) = delete;

 private:
  bool is_wanted_;
};

}  // namespace clshim_impl::os
