#include "core/base.hpp"

#include <cstdio>

#include "core/os.hpp"

namespace clshim_impl::core {
namespace {

// ---- Memory ----

thread_local unsigned failed_allocations = 0;

}  // namespace

void* allocate(std::size_t bytes) {
  void* const room = std::malloc(bytes);
  if (room == nullptr) ++failed_allocations;
  return room;
}

void note_lack_of_memory() { ++failed_allocations; }

MemoryWatch::MemoryWatch() : earlier_failures_(failed_allocations) {}

bool MemoryWatch::has_run_out() const { return failed_allocations != earlier_failures_; }

}  // namespace clshim_impl::core

namespace clshim_impl {
namespace {

// ---- Text ----

constexpr std::string_view kBlanks = " \t\r\n\v\f";

// The length of the acceptable UTF-8 character that starts `text`, or 0.
std::size_t character_length(std::string_view text, bool accepts_controls) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return accepts_controls || (lead >= 0x20 && lead != 0x7f) ? 1 : 0;
  const std::size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc2 || lead > 0xf4 || text.size() < length) return 0;
  std::uint32_t code = lead & (0x7fU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    const auto next = static_cast<unsigned char>(text[i]);
    if ((next & 0xc0) != 0x80) return 0;
    code = code << 6 | (next & 0x3fU);
  }
  constexpr std::uint32_t kLeast[] = {0, 0, 0x80, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
  const bool is_valid = code >= kLeast[length] && code <= 0x10ffff && !is_surrogate;
  return is_valid && (accepts_controls || code >= 0xa0) ? length : 0;
}

}  // namespace

bool ends_with(std::string_view text, std::string_view suffix) {
  return text.size() >= suffix.size() && text.find(suffix, text.size() - suffix.size()) != std::string_view::npos;
}

bool has_token(std::string_view list, std::string_view token) {
  const auto is_edge = [&](std::size_t at) { return at >= list.size() || contains(kBlanks, {&list[at], 1}); };
  for (std::size_t at = list.find(token); at != std::string_view::npos; at = list.find(token, at + 1)) {
    if ((at == 0 || is_edge(at - 1)) && is_edge(at + token.size())) return true;
  }
  return false;
}

std::string_view text_after(std::string_view text, std::string_view label) {
  const std::size_t at = text.find(label);
  text.remove_prefix(at != std::string_view::npos ? at + label.size() : text.size());
  return text;
}

std::string_view take_leading(std::string_view& text, std::string_view letters) {
  const std::string_view leading(text.data(), std::min(text.find_first_not_of(letters), text.size()));
  text.remove_prefix(leading.size());
  return leading;
}

std::string_view trim(std::string_view text) {
  take_leading(text, kBlanks);
  return {text.data(), text.find_last_not_of(kBlanks) + 1};
}

std::string_view unquoted(std::string_view text) {
  text = trim(text);
  const bool is_quoted =
      text.size() >= 2 && (text[0] == '"' || text[0] == '\'') && text.find(text[0], 1) == text.size() - 1;
  return is_quoted ? trim({&text[1], text.size() - 2}) : text;
}

// Not std::from_chars: GCC exports its table as a unique symbol, and a plugin with one can never be unloaded.
std::optional<std::uint64_t> parse_number(std::string_view text) {
  if (text.empty()) return std::nullopt;
  std::uint64_t value = 0;
  for (const char letter : text) {
    if (letter < '0' || letter > '9') return std::nullopt;
    const auto digit = static_cast<std::uint64_t>(letter - '0');
    if (value > (UINT64_MAX - digit) / 10) return std::nullopt;
    value = value * 10 + digit;
  }
  return value;
}

namespace core {

Text::Text(TextParts parts) {
  std::size_t length = 0;
  for (const std::string_view part : parts) length += part.size();
  if (!letters_.add_zeros(length + 1)) return;
  char* next = letters_.begin();
  for (const std::string_view part : parts) next = std::copy(part.begin(), part.end(), next);
}

const char* Text::c_str() const { return letters_.is_empty() ? "" : letters_.begin(); }

Text::operator std::string_view() const { return c_str(); }

Text escaped(std::string_view text, bool keeps_controls) {
  constexpr std::size_t kEscapeLength = 4;
  List<char> letters;
  if (!letters.add_zeros(kEscapeLength * text.size() + 1)) return {};
  for (char* next = letters.begin(); !text.empty();) {
    const std::size_t length = character_length(text, keeps_controls);
    if (length > 0) {
      next = std::copy_n(text.begin(), length, next);
    } else {
      next += std::snprintf(next, kEscapeLength + 1, "\\x%02x", static_cast<unsigned char>(text[0]));
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return Text(std::move(letters));
}

}  // namespace core
// ---- Versions of OpenCL ----

namespace {

std::optional<Version> take_version(std::string_view& text) {
  const auto major = parse_number(take_leading(text, kDigits));
  const bool has_dot = take_leading(text, ".").size() == 1;
  const auto minor = parse_number(take_leading(text, kDigits));
  if (!major || !has_dot || !minor || *major < 1 || *major > 99) return std::nullopt;
  return static_cast<Version>(*major * 100 + std::min<std::uint64_t>(*minor, 9) * 10);
}

}  // namespace

std::optional<Version> parse_version(std::string_view text) {
  const std::optional<Version> version = take_version(text);
  return text.empty() ? version : std::nullopt;
}

std::optional<Version> parse_reported_version(std::string_view text) {
  std::string_view rest = trim(text_after(text, "OpenCL"));
  return starts_with(trim(text), "OpenCL") ? take_version(rest) : std::nullopt;
}

}  // namespace clshim_impl

namespace clshim_impl::os {

// ---- Locks ----

bool Lock::try_lock_for(std::chrono::milliseconds patience) noexcept {
  constexpr unsigned kTriesWithoutSleep = 100;
  const unsigned long process = process_id();
  const std::chrono::milliseconds start = steady_time();
  for (unsigned tries = 0; holder_.exchange(process) == process; ++tries) {
    if (steady_time() - start >= patience) return false;
    tries < kTriesWithoutSleep ? yield() : sleep_briefly();
  }
  return true;
}

bool Lock::was_held_at_fork() const noexcept {
  const unsigned long holder = holder_;
  return holder != 0 && holder != process_id();
}

}  // namespace clshim_impl::os

namespace clshim_impl {
namespace {

// ---- The log ----

// The callback runs on one thread at a time, and it may be waiting for the thread that loads. So a line about loading
// waits only this long. It is then queued, and the thread that is in the callback delivers it afterwards.
constexpr std::chrono::milliseconds kWaitForCallback{100};

struct Line {
  core::Text text;
  clshim_log_level level = CLSHIM_LOG_OFF;
  Line* next = nullptr;
};

struct Sink {
  std::atomic<int> setting_level{CLSHIM_LOG_OFF};
  std::atomic<int> callback_level{CLSHIM_LOG_OFF};
  std::atomic<Line*> waiting{nullptr};  // the newest first
  os::Lock lock;                        // protects the callback and its data
  clshim_log_callback callback = nullptr;
  void* user_data = nullptr;
} sink;

thread_local bool is_in_callback = false;

// Frees the lines, and delivers the oldest first.
void deliver(Line* newest) {
  Line* oldest = nullptr;
  while (newest != nullptr) newest = std::exchange(newest->next, std::exchange(oldest, newest));
  while (oldest != nullptr) {
    const core::Owned<Line> line(std::exchange(oldest, oldest->next));
    if (sink.callback != nullptr) {
      sink.callback(line->level, line->text.c_str(), sink.user_data);
    } else {
      const bool is_warning = line->level == CLSHIM_LOG_WARN;
      os::print_line(is_warning, core::Text({is_warning ? "clshim: warning: " : "clshim: ", line->text, "\n"}).c_str());
    }
  }
}

void deliver_and_unlock() {
  const os::Uncancellable while_locked;
  do {
    is_in_callback = true;
    deliver(sink.waiting.exchange(nullptr));
    is_in_callback = false;
    sink.lock.unlock();
  } while (sink.waiting != nullptr && sink.lock.try_lock_for({}));
}

void emit(clshim_log_level level, TextParts message) {
  if (is_in_callback) return;  // a callback that calls OpenCL would log without end
  core::Text text = core::escaped(core::Text(message));
  Line* const line = text.is_empty() ? nullptr : core::make<Line>(std::move(text)).release();
  if (line == nullptr) return;
  line->level = level;
  const bool is_locked =
      sink.lock.try_lock_for(level == CLSHIM_LOG_CALLS ? std::chrono::milliseconds::max() : kWaitForCallback);
  while (!sink.waiting.compare_exchange_weak(line->next, line)) {
  }
  if (is_locked || sink.lock.try_lock_for({})) deliver_and_unlock();
}

}  // namespace

void set_log_level(clshim_log_level level) { sink.setting_level = level; }

void set_log_callback(clshim_log_level level, clshim_log_callback callback, void* user_data) {
  if (!is_in_callback) sink.lock.lock();
  sink.callback = callback;
  sink.user_data = user_data;
  sink.callback_level = callback != nullptr ? level : CLSHIM_LOG_OFF;
  if (!is_in_callback) deliver_and_unlock();
}

bool is_logged(clshim_log_level level) { return level <= sink.setting_level || level <= sink.callback_level; }

void log(clshim_log_level level, TextParts message) {
  if (is_logged(level)) emit(level, message);
}

void tell_user(TextParts message) { emit(CLSHIM_LOG_WARN, message); }

}  // namespace clshim_impl
