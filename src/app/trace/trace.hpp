// The call log and fault injection.
#pragma once

#include "app/trace/injections.hpp"
#include "app/trace/packed_call.hpp"

namespace clshim_impl::trace {

class Tracer {
 public:
  // `get_route` says where a function's calls go on to.
  Tracer(std::vector<Injection> injections, bool logs_calls, void* (*get_route)(Fn function))
      : injections_(std::move(injections)), logs_calls_(logs_calls), get_route_(get_route) {}

  bool traces_any() const { return logs_calls_ || !injections_.empty(); }
  bool traces(Fn function) const;
  Word make_call(const PackedCall& packed);

 private:
  cl_int injected_error(Fn function);

  std::vector<Injection> injections_;
  bool logs_calls_;
  void* (*get_route_)(Fn function);
  std::array<std::atomic<std::uint64_t>, kFunctionCount> call_counts_{};
};

}  // namespace clshim_impl::trace
