#include "kit/choice/identity.hpp"

#include "kit/queries.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::choice {
namespace {

std::string short_hash(std::string_view text) { return hex(checksum(text) & UINT32_MAX, 8); }

// The words of a name that outlive an update, in lower case and joined by dashes. Mesa puts versions in parentheses,
// ROCm puts features after a colon, and Intel has dropped "HD" from its platform's name.
std::string lasting_words(std::string_view name) {
  std::string outside;
  int depth = 0;
  bool is_ascii = true;
  for (const char letter : lower_case(name.substr(0, name.find(':')))) {
    depth += letter == '(' ? 1 : letter == ')' && depth > 0 ? -1 : 0;
    const bool is_beyond_ascii = static_cast<unsigned char>(letter) >= 0x80;
    const bool is_kept = is_beyond_ascii || letter == '.' || is_digit(letter) || (letter >= 'a' && letter <= 'z');
    outside += depth == 0 && is_kept ? letter : ' ';
    is_ascii = is_ascii && (depth > 0 || !is_beyond_ascii);
  }
  std::string words;
  for (const std::string& word : split_list(outside, ' ')) {
    const std::size_t dot = word.find('.');
    const bool is_version = dot != std::string::npos && is_digit(word[dot + 1]);
    const std::string plain = replace_all(word, ".", "");
    if (!is_version && !plain.empty() && !has_token("opencl hd", word)) words += '-' + plain;
  }
  constexpr std::size_t kLongest = 40;
  if (is_ascii && words.size() <= kLongest) return words;
  return concat({is_ascii ? std::string_view(words).substr(0, kLongest - 9) : "", "-", short_hash(words)});
}

std::string driver_word(const PlatformReport& platform) {
  const std::string words = lasting_words(platform.name);
  if (words == "-portable-computing-language") return "pocl";
  if (words == "-amd-accelerated-parallel-processing") return "amd";
  if (words == "-nvidia-cuda") return "nvidia";
  return words.empty() ? "opencl" : words.substr(1);
}

// The ID comes from the UUID, or else the PCI address, or else the name. The forms that are not used become aliases,
// since an older driver may have given one of them as the ID.
void name_by_itself(const PlatformReport& platform, DeviceReport& device) {
  const std::string kind = concat({driver_word(platform), "-", type_word(device.type)});
  // A processor's name and UUID follow the compiler's version, and a machine has one kind of processor.
  const bool is_processor = ends_with(kind, "-cpu");
  device.id = is_processor ? kind : kind + lasting_words(device.name);
  device.aliases = concat({device.uuid, " ", device.pci_address});
  const auto improve = [&](std::string_view hardware) {
    device.aliases += ' ' + device.id;
    device.id = concat({kind, "-", hardware});
  };
  if (is_processor) return;
  if (!device.pci_address.empty()) improve("pci-" + replace_all(replace_all(device.pci_address, ":", "-"), ".", "-"));
  if (!device.uuid.empty()) improve(short_hash(device.uuid));
}

// Devices that would share an ID are numbered in the order of this text, and then of their position.
std::string tie_breaker(const PlatformReport& platform, const DeviceReport& device) {
  return concat({device.pci_address, " ", device.uuid, " ", platform.file});
}

}  // namespace

void ask_for_addresses(GetDeviceInfo get_info, DeviceReport& device) {
  constexpr cl_device_info kUuid = 0x106A;
  constexpr cl_device_info kPciBusInfo = 0x410F;
  constexpr cl_device_info kNvidiaBus = 0x4008;
  constexpr cl_device_info kNvidiaSlot = 0x4009;
  constexpr cl_device_info kNvidiaDomain = 0x400A;
  constexpr cl_device_info kAmdTopology = 0x4037;
  const auto ask = [&](const char* extension, cl_device_info name, void* value, std::size_t size) {
    return has_token(device.extensions, extension) && get_info(device.handle, name, size, value, nullptr) == CL_SUCCESS;
  };

  unsigned char uuid[16] = {};
  // Some drivers leave it zero, and llvmpipe's is the word "mesa" and its version.
  if (ask("cl_khr_device_uuid", kUuid, uuid, sizeof uuid) && std::memcmp(uuid, "mesa", 4) != 0) {
    for (std::size_t i = 0; i < sizeof uuid; ++i) {
      device.uuid += (i == 4 || i == 6 || i == 8 || i == 10 ? "-" : "") + hex(uuid[i], 2);
    }
    if (device.uuid.find_first_not_of("0-") == std::string::npos) device.uuid.clear();
  }

  struct {
    cl_uint domain, bus, slot, function;
  } pci = {};
  struct {
    cl_uint type;  // 1 for PCI Express
    unsigned char unused[17], bus, slot, function;
  } amd = {};
  constexpr char kNvidia[] = "cl_nv_device_attribute_query";
  if (!ask("cl_khr_pci_bus_info", kPciBusInfo, &pci, sizeof pci)) {
    if (ask(kNvidia, kNvidiaBus, &pci.bus, sizeof(cl_uint)) && ask(kNvidia, kNvidiaSlot, &pci.slot, sizeof(cl_uint))) {
      ask(kNvidia, kNvidiaDomain, &pci.domain, sizeof(cl_uint));
      pci = {pci.domain, pci.bus, pci.slot >> 3U, pci.slot & 7U};
    } else if (ask("cl_amd_device_attribute_query", kAmdTopology, &amd, sizeof amd) && amd.type == 1) {
      pci = {0, amd.bus, amd.slot, amd.function};
    }
  }
  if ((pci.domain | pci.bus | pci.slot | pci.function) == 0) return;  // that is the host bridge, and no device
  device.pci_address =
      concat({hex(pci.domain, 4), ":", hex(pci.bus, 2), ":", hex(pci.slot, 2), ".", hex(pci.function)});
}

void assign_ids(Inventory& inventory) {
  for (PlatformReport& platform : inventory.platforms) {
    for (DeviceReport& device : platform.devices) name_by_itself(platform, device);
  }
  const std::vector<PlatformReport> unnumbered = inventory.platforms;
  std::string taken;
  for (PlatformReport& platform : inventory.platforms) {
    for (DeviceReport& device : platform.devices) {
      std::size_t number = 1;
      for (const PlatformReport& other_platform : unnumbered) {
        for (const DeviceReport& other : other_platform.devices) {
          if (other.id == device.id && tie_breaker(other_platform, other) < tie_breaker(platform, device)) ++number;
        }
      }
      const std::string plain = device.id;
      const auto numbered = [&] { return number == 1 ? plain : concat({plain, ".", decimal(number)}); };
      while (has_token(taken, numbered())) ++number;
      device.id = numbered();
      taken += ' ' + device.id;
    }
  }
}

}  // namespace clshim_impl::choice
