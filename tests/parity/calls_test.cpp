// Whatever call of calls.cpp succeeds through ocl-icd must give the same through clshim.
#include <set>

#include "core/functions.hpp"
#include "kit/base.hpp"
#include "parity/ways.hpp"

namespace test {
namespace {

constexpr Program kCalls = {TEST_CALLS_WITH_LIBRARY, TEST_CALLS_WITH_CLSHIM, TEST_CALLS_WITH_CORE};
constexpr char kSeed[] = "20240229";

// By program, line and turn.
Config results_in(const std::string& output) {
  Config results;
  std::string program;
  for (const std::string& line : clshim_impl::split_list(output, '\n')) {
    if (clshim_impl::starts_with(line, "program ")) program = line;
    if (clshim_impl::contains(line, "#"))
      results[program + ", line " + line.substr(0, line.find(' '))] = line.substr(line.find(' ') + 1);
  }
  return results;
}

Strings differences(const Config& reference, Config results) {
  Strings found;
  for (const auto& [call, result] : reference) {
    if (clshim_impl::contains(result, " = 0") && results[call] != result) {
      found.push_back(clshim_impl::concat({call, ": ", result, " became ", results[call]}));
    }
  }
  return found;
}

class EveryCall : public testing::TestWithParam<RealDriver> {};
INSTANTIATE_TEST_SUITE_P(On, EveryCall, testing::Values(kPoclDriver, kRusticl, kClover, kOclgrind),
                         [](const auto& named) { return std::string(named.param.name); });

TEST_P(EveryCall, ThatSucceedsThroughOclIcdGivesTheSameThroughClshim) {
  register_real(GetParam());
  const Config reference = results_in(run(kCalls, Way::ocl_icd, kSeed).out);
  const auto has_succeeded = [](const auto& entry) { return clshim_impl::contains(entry.second, " = 0"); };
  ASSERT_GE(std::count_if(reference.begin(), reference.end(), has_succeeded), 250);
  set_variable("CLSHIM_LOG", "info");
  for (const Way way : kWaysOfClshim) {
    const Ran ran = run(kCalls, way, kSeed);
    EXPECT_THAT(ran.error, HasSubstr("clshim: OpenCL is available")) << name_of(way);
    EXPECT_THAT(differences(reference, results_in(ran.out)), IsEmpty()) << name_of(way);
  }
}

TEST(EveryCoreFunction, IsCalledAndADifferenceIsSeen) {
  register_pocl();
  const Config whole = results_in(run(kCalls, Way::linked, kSeed).out);
  set_variable("CLSHIM_MAX_VERSION", "1.1");
  const Config held_back = results_in(run(kCalls, Way::linked, kSeed).out);
  EXPECT_THAT(differences(whole, held_back), Contains(HasSubstr("clLinkProgram = 0 became clLinkProgram = -59")));
  std::set<std::string> called;
  for (const Config* results : {&whole, &held_back}) {
    for (const auto& [call, result] : *results) called.insert(result.substr(0, result.find(' ')));
  }
  for (const auto& function : clshim_impl::kFunctions) {
    if (function.is_core() && function.since <= 300) {  // all that ocl-icd 2.3 has
      EXPECT_EQ(called.count(function.name()), 1U) << function.name();
    }
  }
}

}  // namespace
}  // namespace test
