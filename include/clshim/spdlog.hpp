// Sends clshim's messages to the host's own spdlog. libclshim itself does not link spdlog.
#pragma once

#include <clshim/clshim.h>
#include <spdlog/logger.h>

#include <memory>
#include <utility>

namespace clshim {

// Forwards messages to `logger` while this object lives. The call log arrives at spdlog's trace level.
class SpdlogSink {
 public:
  explicit SpdlogSink(std::shared_ptr<spdlog::logger> logger, clshim_log_level level = CLSHIM_LOG_WARN)
      : logger_(std::move(logger)) {
    clshim_set_log_callback(level, logger_ ? &forward : nullptr, logger_.get());
  }
  ~SpdlogSink() { clshim_set_log_callback(CLSHIM_LOG_OFF, nullptr, nullptr); }
  SpdlogSink(const SpdlogSink&) = delete;
  SpdlogSink& operator=(const SpdlogSink&) = delete;

 private:
  static void forward(clshim_log_level level, const char* message, void* logger) {
    const auto severity = level == CLSHIM_LOG_WARN    ? spdlog::level::warn
                          : level == CLSHIM_LOG_INFO  ? spdlog::level::info
                          : level == CLSHIM_LOG_DEBUG ? spdlog::level::debug
                                                      : spdlog::level::trace;
    static_cast<spdlog::logger*>(logger)->log(severity, spdlog::string_view_t(message));
  }

  std::shared_ptr<spdlog::logger> logger_;
};

}  // namespace clshim
