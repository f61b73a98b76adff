#include "common/terminal.hpp"

#ifdef TOOLS_SPDLOG_FROM_HEADERS
#undef SPDLOG_COMPILED_LIB
#undef SPDLOG_SHARED_LIB
#endif
#include <spdlog/details/os.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <clshim/spdlog.hpp>

namespace tools {

bool wants_colour() {
  namespace os = spdlog::details::os;
  const std::string terminal = os::getenv("TERM");
  return os::in_terminal(stdout) && os::getenv("NO_COLOR").empty() && !terminal.empty() && terminal != "dumb";
}

std::string as_text(std::string_view text) {
  std::string safe;
  unsigned continuation_bytes = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    // The C1 controls, as UTF-8 or as stray bytes.
    const bool leads_c1 = byte == 0xc2 && at + 1 < text.size() && static_cast<unsigned char>(text[at + 1]) < 0xa0;
    const bool continues = (byte & 0xc0) == 0x80;
    if (byte < 0x20 || byte == 0x7f || leads_c1 || (continues && continuation_bytes == 0)) {
      safe += fmt::format("\\x{:02x}", byte);
      continuation_bytes = 0;
    } else {
      safe += text[at];
      continuation_bytes = continues      ? continuation_bytes - 1
                           : byte >= 0xf0 ? 3
                           : byte >= 0xe0 ? 2
                           : byte >= 0xc0 ? 1
                                          : 0;
    }
  }
  return safe;
}

void log_through_spdlog() {
  const auto logger = std::make_shared<spdlog::logger>("clshim", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger->set_level(spdlog::level::trace);
  logger->set_pattern("%n: %l: %v");
  static const clshim::SpdlogSink sink(logger, CLSHIM_LOG_OFF);
}

}  // namespace tools
