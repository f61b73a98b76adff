#pragma once

#include <clshim/clshim.h>

#include <CLI/CLI.hpp>
#include <optional>

#include "common/terminal.hpp"

namespace tools {

inline void add_version_flag(CLI::App& app) {
  app.set_version_flag("--version", app.get_name() + ' ' + clshim_version());
}

// The exit status if there is nothing more to do: 0 after --help or --version, and 2 after bad usage.
inline std::optional<int> parse(CLI::App& app, int argc, char** argv) {
  app.failure_message([](const CLI::App* failed, const CLI::Error& error) {
    return failed->get_name() + ": " + as_text(error.what()) + "\nRun with --help for more information.\n";
  });
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  return std::nullopt;
}

}  // namespace tools
