// A report as text.
#include <clshim/clshim.h>

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "app/filter.hpp"
#include "kit/os.hpp"

namespace clshim_impl::diagnosis {
namespace {

// ---- Without personal data ----
// Takes what identifies a person out of a report that is to be pasted in public.

bool is_in_file_name(char letter) {
  const bool is_letter = (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
  return is_letter || is_digit(letter) || letter == '_' || letter == '-' || static_cast<unsigned char>(letter) >= 0x80;
}

// /home/ann is not part of /home/anna, nor of /mnt/home/ann.
std::string with_tilde_for(const std::string& home, std::string text) {
  for (std::size_t at = text.find(home); at != std::string::npos; at = text.find(home, at + 1)) {
    const std::size_t end = at + home.size();
    const bool goes_on = is_in_file_name(text[end]) || (text[end] == '.' && is_in_file_name(text[end + 1]));
    if (goes_on || (at > 0 && is_in_file_name(text[at - 1]))) continue;
    // A shell leaves a tilde alone inside quotes.
    const bool is_quoted = at > 0 && text[at - 1] == '\'' && text[end] == '/';
    is_quoted ? text.replace(at - 1, home.size() + 2, "~/'") : text.replace(at, home.size(), "~");
  }
  return text;
}

bool is_uuid(std::string_view text) {
  constexpr std::string_view kShape = "00000000-0000-0000-0000-000000000000";
  const auto fits = [](char wanted, char letter) {
    return wanted == '-' ? letter == '-' : contains("0123456789abcdefABCDEF", {&letter, 1});
  };
  return std::equal(kShape.begin(), kShape.end(), text.begin(), text.end(), fits);
}

// The home folder as the environment gives it, and with its links resolved.
std::vector<std::string> names_of_home() {
  const std::string given = os::variable(os::kFamily == os::Family::windows ? "USERPROFILE" : "HOME");
  if (given.empty()) return {};
  std::vector<std::string> names;
  for (std::string home : {os::real_path(given), given}) {
    home.erase(home.find_last_not_of("/\\") + 1);
    if (!home.empty()) names.push_back(printable(home));
  }
  return names;
}

// The home folder becomes ~, in such a way that a shell still reads a command as it was meant.
std::string without_home(std::string text, const std::vector<std::string>& home_names) {
  for (const std::string& home : home_names) text = with_tilde_for(home, std::move(text));
  return text;
}

// Each UUID becomes <UUID>, unless it is part of a path or of a key in the registry.
std::string without_uuids(std::string text) {
  constexpr std::size_t kLength = 36;
  for (std::size_t at = 1; at + kLength <= text.size(); ++at) {
    const bool is_in_path = text[at - 1] == '/' || text[at + kLength] == '/';
    const bool is_registry_key = ends_with(std::string_view(text).substr(0, at), "\\{");
    if (!is_in_path && !is_registry_key && is_uuid(std::string_view(text).substr(at, kLength)))
      text.replace(at, kLength, "<UUID>");
  }
  return text;
}

// ---- The text ----

enum class Colour { red = 31, green = 32, yellow = 33, bold = 1 };

// One of a report's arrays, for a range-based loop.
template <class Item>
struct Items {
  const Item* const* begin() const { return first; }
  const Item* const* end() const { return first + count; }

  const Item* const* first;
  size_t count;
};

template <class Item>
Items<Item> each(const Item* const* items, size_t count) {
  return {items, count};
}

std::string padded(std::string text, size_t width) {
  text.resize(std::max(width, text.size() + 1), ' ');
  return text;
}

std::string age_text(cl_long seconds) {
  if (seconds < 120) return decimal(seconds) + " s";
  if (seconds < 7200) return decimal(seconds / 60) + " min";
  return seconds < 172800 ? decimal(seconds / 3600) + " h" : decimal(seconds / 86400) + " days";
}

bool is_emulated(clshim_support support) {
  return support == CLSHIM_SUPPORT_EXACT || support == CLSHIM_SUPPORT_APPROXIMATE;
}

// The versions, and then the extensions, each by its own name or all as one.
std::string group_of(const clshim_function_report& function, bool joins_extensions) {
  return joins_extensions && !is_digit(function.group[0]) ? "ext." : function.group;
}

std::vector<std::string> groups_of(const clshim_platform_report& platform, bool joins_extensions) {
  std::vector<std::string> groups;
  for (const auto* function : each(platform.functions, platform.function_count))
    groups.push_back(group_of(*function, joins_extensions));
  groups = sorted(groups);
  groups.erase(std::unique(groups.begin(), groups.end()), groups.end());
  return groups;
}

bool is_bystander(const clshim_finding& finding) { return *finding.brief == '\0' && *finding.detail != '\0'; }

class Page {
 public:
  Page(const clshim_report& report, cl_bitfield flags) : report_(report), flags_(flags) {}

  std::string write() {
    line(paint(report_.status == CLSHIM_STATUS_READY ? Colour::green : Colour::red, shown(report_.summary)));
    gpus();
    findings();
    platforms();
    if ((flags_ & CLSHIM_TEXT_FUNCTIONS) != 0) {
      for (const auto* platform : each(report_.platforms, report_.platform_count)) functions(*platform);
    } else {
      function_counts();
    }
    heading(
        concat({"clshim " CLSHIM_VERSION, report_.setting_count > 0 ? ", with these settings" : ", with no settings"}));
    for (const char* setting : each(report_.settings, report_.setting_count)) line("  " + shown(setting));
    return text_;
  }

 private:
  void line(std::string text) {
    text.erase(text.find_last_not_of(' ') + 1);
    text_ += text + '\n';
  }
  std::string paint(Colour colour, const std::string& text) const {
    if ((flags_ & CLSHIM_TEXT_COLOUR) == 0) return text;
    return concat({"\x1b[", decimal(static_cast<int>(colour)), "m", text, "\x1b[0m"});
  }
  void heading(const std::string& text) { line('\n' + paint(Colour::bold, text)); }

  bool is_verbose() const { return (flags_ & CLSHIM_TEXT_VERBOSE) != 0; }

  // Text from drivers and from the user, made fit for a terminal and for a public bug report.
  std::string shown(std::string_view text) const {
    const std::string anonymous = without_home(printable(text), home_names_);
    return is_verbose() ? anonymous : without_uuids(anonymous);
  }

  void remark(size_t indent, const char* label, const std::string& text) {
    if (!text.empty()) line(concat({std::string(indent, ' '), label, shown(text)}));
  }

  void gpus() {
    if (report_.gpu_count > 0) heading("GPUs");
    for (const auto* gpu : each(report_.gpus, report_.gpu_count)) {
      const bool is_broken = *gpu->broken_link != '\0';
      line(concat({"  ", paint(is_broken ? Colour::red : Colour::green, shown(gpu->name)), " ", shown(gpu->detail)}));
      remark(4, "Broken link: ", gpu->broken_link);
      remark(4, "Remedy: ", gpu->remedy);
      if (*gpu->remedy == '\0' && (flags_ & (CLSHIM_TEXT_NEWER_DRIVERS | CLSHIM_TEXT_VERBOSE)) != 0)
        remark(4, "Another driver may have a later OpenCL. Remedy: ", gpu->newer_driver);
      if (!is_verbose()) continue;
      if (gpu->vendor_id != 0) remark(4, "PCI ID: ", concat({hex(gpu->vendor_id, 4), ":", hex(gpu->model_id, 4)}));
      remark(4, "Kernel driver: ", gpu->kernel_driver);
    }
  }

  // Bystanders are left out while a device works.
  void findings() {
    const auto is_shown = [&](const clshim_finding& one) {
      return !is_bystander(one) || is_verbose() || report_.status != CLSHIM_STATUS_READY;
    };
    size_t width = 0;
    for (const auto* one : each(report_.findings, report_.finding_count)) {
      if (is_shown(*one)) width = std::max(width, std::string_view(one->verdict).size() + 2);
    }
    if (width > 0) heading("Libraries and drivers");
    for (const auto* one : each(report_.findings, report_.finding_count)) {
      if (is_shown(*one)) finding(*one, width);
    }
  }

  void finding(const clshim_finding& finding, size_t width) {
    const std::string verdict = finding.verdict;
    const bool is_ok = verdict == "ok";
    const bool is_minor =
        has_token("no-devices outdated shadowed duplicate bypassed skipped hides passed-over repaired", verdict);
    const bool by_file = std::string_view(finding.kind) == "library" && *finding.file != '\0';
    const bool has_plain_origin = *finding.origin == '\0' || std::string_view(finding.origin) == "file";
    const char* const detail = is_ok && !is_verbose() ? finding.brief : finding.detail;
    line(concat({"  ",
                 paint(is_ok      ? Colour::green
                       : is_minor ? Colour::yellow
                                  : Colour::red,
                       padded(verdict, width)),
                 shown(by_file ? finding.file : finding.subject), " ",
                 by_file && is_ok ? "is the library in use" : shown(detail),
                 has_plain_origin ? "" : concat({" (from ", finding.origin, ")"})}));
    evidence(finding, 2 + width);
    if (!is_ok || is_verbose()) remark(2 + width, "Remedy: ", finding.remedy);
  }

  // A cause that was found speaks for itself. Otherwise the reader gets what there is to go by.
  void evidence(const clshim_finding& finding, size_t indent) {
    constexpr size_t kFewRefusals = 4;
    if (!contains(finding.detail, finding.last_words)) remark(indent, "Its last words: ", finding.last_words);
    if (is_verbose()) remark(indent, "Its error: ", finding.driver_error);
    if (!is_verbose() && !has_token("unknown no-hardware", finding.cause)) return;
    remark(indent, "Its file calls were not watched: ", finding.unwatched);
    const size_t count = is_verbose() ? finding.refusal_count : std::min(finding.refusal_count, kFewRefusals);
    for (const auto* refusal : each(finding.refusals, count))
      remark(indent, "It asked in vain for ", concat({refusal->path, " (", refusal->reason, ")"}));
  }

  void platforms() {
    if (report_.platform_count > 0) {
      heading(std::string_view(report_.source) == "drivers" ? "Platforms and devices (drivers opened directly)"
                                                            : "Platforms and devices");
    }
    for (size_t index = 0; index < report_.platform_count; ++index) {
      const clshim_platform_report& platform = *report_.platforms[index];
      const std::string version = platform.version;
      line(concat({"  ", padded(decimal(index), 3), shown(platform.name), ", ",
                   shown(version.substr(0, version.find(' ', 7))), platform.device_count == 0 ? ", no devices" : ""}));
      for (const auto* one : each(platform.devices, platform.device_count)) device(*one);
    }
  }

  void device(const clshim_device_report& device) {
    const auto optional = [&](const char* before, const char* text) {
      return *text != '\0' ? before + shown(text) : "";
    };
    line(concat({"       ", type_word(device.type), ": ", shown(title_of_device(device.name, device.product)),
                 ", OpenCL ", version_text(device.api_version), ", driver ", shown(device.driver_version),
                 device.usable != CL_FALSE ? "" : paint(Colour::red, ", not usable"),
                 report_.kind == CLSHIM_REPORT_LAST_SEEN ? ", seen " + age_text(device.age_seconds) + " ago" : ""}));
    line(concat({"         ID ", device.id, ", ", decimal(device.memory_bytes >> 20U), " MiB",
                 device.integrated != CL_FALSE ? ", integrated" : "",
                 device.image_support != CL_FALSE ? "" : ", no images", optional(", PCI ", device.pci_address),
                 is_verbose() ? optional(", UUID ", device.uuid) : ""}));
    for (const std::string& note :
         {optional("It is the same hardware as ", device.same_hardware), optional("It is hidden: ", device.hidden)}) {
      if (!note.empty()) line("         " + paint(Colour::yellow, note));
    }
  }

  void function_counts() {
    if (report_.platform_count > 0) heading("Functions by platform and version: native/emulated/unavailable");
    for (size_t index = 0; index < report_.platform_count; ++index) {
      const clshim_platform_report& platform = *report_.platforms[index];
      std::string names = "     ";
      std::string cells = "  " + padded(decimal(index), 3);
      for (const std::string& group : groups_of(platform, true)) {
        int counts[3] = {};
        for (const auto* function : each(platform.functions, platform.function_count)) {
          if (group_of(*function, true) == group)
            ++counts[function->support == CLSHIM_SUPPORT_NATIVE ? 0 : is_emulated(function->support) ? 1 : 2];
        }
        names += padded(group, 8);
        cells += padded(concat({decimal(counts[0]), "/", decimal(counts[1]), "/", decimal(counts[2])}), 8);
      }
      cl_uint queries = 0;
      for (const auto* function : each(platform.functions, platform.function_count)) queries += function->added_queries;
      if (index == 0) line(names);
      line(queries > 0 ? concat({cells, "and ", decimal(queries), " newer queries"}) : cells);
    }
  }

  void functions(const clshim_platform_report& platform) {
    heading("Functions of " + shown(platform.name));
    for (const std::string& group : groups_of(platform, false)) {
      line((is_digit(group[0]) ? "  OpenCL " : "  ") + group);
      for (const auto* function : each(platform.functions, platform.function_count)) {
        if (function->group != group) continue;
        const clshim_support support = function->support;
        const std::string how =
            is_emulated(support)
                ? paint(Colour::yellow, "emulated") + (support == CLSHIM_SUPPORT_EXACT ? ", exact" : ", approximate")
            : support == CLSHIM_SUPPORT_NATIVE ? paint(Colour::green, "native")
                                               : paint(Colour::red, "unavailable");
        line(concat({"    ", padded(function->name, 42), how, *function->note != '\0' ? ": " : "", function->note}));
      }
    }
  }

  const clshim_report& report_;
  cl_bitfield flags_;
  const std::vector<std::string> home_names_ = names_of_home();
  std::string text_;
};

// For people to read. `flags` are those of clshim_report_text.
std::string as_text(const clshim_report& report, cl_bitfield flags) { return Page(report, flags).write(); }

}  // namespace
}  // namespace clshim_impl::diagnosis

char* clshim_report_text(const clshim_report* report, cl_bitfield flags) try {
  const std::unique_ptr<const clshim_report, decltype(&clshim_free_report)> own(
      report == nullptr ? clshim_create_report(CLSHIM_REPORT_FORCED_DIAGNOSIS) : nullptr, &clshim_free_report);
  if (own) report = own.get();
  return report != nullptr ? clshim_impl::text_for_caller(clshim_impl::diagnosis::as_text(*report, flags)) : nullptr;
} catch (const std::exception&) {
  return nullptr;
}
