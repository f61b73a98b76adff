// Reading clshim-probe's JSON.
#pragma once

#include <nlohmann/json.hpp>

#include "kit/base.hpp"
#include "real/real.hpp"

namespace test {

using Json = nlohmann::ordered_json;

// `launcher` is a command that starts the probe, such as env.
inline Json probe_json(Strings launcher = {}) {
  launcher.insert(launcher.end(), {TEST_PROBE, "--json"});
  return Json::parse(run(launcher).out);
}

inline Json finding_with(const Json& report, const std::string& value, const char* field = "verdict") {
  for (const Json& finding : report["findings"]) {
    if (finding[field] == value) return finding;
  }
  throw std::runtime_error("no finding has " + value + ": " + report["findings"].dump(1));
}

inline std::string text(const Json& value) { return value.get<std::string>(); }

// Runs a remedy's command as the user who owns the scratch folder. `stand_ins` defines shell functions for it.
inline void apply_remedy(const Json& finding, const std::string& stand_ins = "") {
  const std::string remedy = finding["remedy"];
  const size_t label = clshim_impl::lower_case(remedy).find("run: ");
  ASSERT_NE(label, std::string::npos) << remedy;
  ASSERT_EQ(run({"bash", "-ec", "sudo() { \"$@\"; }; " + stand_ins + remedy.substr(label + 5)}).status, 0);
}

// A launcher that sets the variable with which a remedy ends, as the user's shell would read it.
inline Strings with_setting_of(const Json& finding) {
  const std::string remedy = finding["remedy"];
  const size_t start = remedy.rfind(' ', remedy.rfind('=')) + 1;
  return {"sh", "-c", remedy.substr(start) + R"( exec "$@")", "sh"};
}

}  // namespace test
