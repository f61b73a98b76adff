#include "kit/choice/identity.hpp"

#include "kit/queries.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::choice {
namespace {

std::string short_hash(std::string_view text) { return hex(checksum(text) & UINT32_MAX, 8); }

// The words of a name that outlive an update, in lower case and joined by dashes. Mesa puts versions in parentheses,
// ROCm puts features after a colon, and Intel has dropped "HD" from its platform's name.
std::string lasting_words(std::string_view name, std::string_view dropped = "opencl hd") {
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
    if (!is_version && !plain.empty() && !has_token(dropped, word)) words += '-' + plain;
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

// Updates have added and removed these words, and they tell no two models apart.
std::string model_words(std::string_view name) { return lasting_words(name, "amd ati intel nvidia graphics series"); }

// Mesa makes up a Radeon's UUID from the four numbers of its PCI address.
bool is_only_an_address(std::string_view uuid) { return matches_pattern("????0000-??00-0000-??00-0000??000000", uuid); }

// The IDs that could stand for a device, each list from the worst to the best. Drivers gain UUIDs and addresses with
// updates, so an application may have stored any of them.
struct Forms {
  std::vector<std::string> plain;       // from the name, the PCI address and the UUID
  std::vector<std::string> with_model;  // for an address, which may pass to another card
  bool has_own_uuid = false;

  const std::string& best() const { return has_own_uuid || with_model.empty() ? plain.back() : with_model.back(); }
};

Forms forms_of(const PlatformReport& platform, const DeviceReport& device) {
  const std::string kind = concat({driver_word(platform), "-", type_word(device.type)});
  // A processor's name and UUID follow the compiler's version, and a machine has one kind of processor.
  if (ends_with(kind, "-cpu")) return {{kind}, {}};
  Forms forms{{kind + lasting_words(device.name)}, {}};
  if (!device.pci_address.empty()) {
    const std::string address = "-pci-" + replace_all(replace_all(device.pci_address, ":", "-"), ".", "-");
    const std::string chip = kind + model_words(device.name);
    forms.plain.push_back(kind + address);
    forms.with_model.push_back(chip + address);
    // Until a driver knows the board, it calls it "Radeon Graphics".
    if (has_digit(device.product)) forms.with_model.push_back(concat({chip, model_words(device.product), address}));
  }
  if (!device.uuid.empty()) forms.plain.push_back(concat({kind, "-", short_hash(device.uuid)}));
  forms.has_own_uuid = !device.uuid.empty() && !is_only_an_address(device.uuid);
  return forms;
}

struct Unnamed {
  DeviceReport* device;
  Forms forms;
  std::string tie_breaker;
};

// Devices that would share an ID are numbered in the order of their tie breakers, and then of their positions.
// The first has no number.
std::string number_suffix(std::size_t index, const std::vector<Unnamed>& all) {
  const Unnamed& one = all[index];
  std::size_t number = 1;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const bool is_earlier = all[i].tie_breaker != one.tie_breaker ? all[i].tie_breaker < one.tie_breaker : i < index;
    if (all[i].forms.plain.back() == one.forms.plain.back() && is_earlier) ++number;
  }
  return number == 1 ? "" : '.' + decimal(number);
}

// Empty for a device without an address.
std::string id_before_address(const Unnamed& one) {
  const std::string id = one.forms.with_model.empty() ? "" : one.forms.with_model.back();
  return id.substr(0, id.empty() ? 0 : id.rfind("-pci-") + std::strlen("-pci-"));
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
  std::vector<Unnamed> all;
  for (PlatformReport& platform : inventory.platforms) {
    for (DeviceReport& device : platform.devices) {
      all.push_back(
          {&device, forms_of(platform, device), concat({device.pci_address, " ", device.uuid, " ", platform.file})});
    }
  }
  for (std::size_t i = 0; i < all.size(); ++i) {
    DeviceReport& device = *all[i].device;
    const Forms& forms = all[i].forms;
    const std::string suffix = number_suffix(i, all);
    device.id = forms.best() + suffix;
    device.aliases = concat({device.uuid, " ", device.pci_address});
    for (const std::string& form : forms.plain) device.aliases += concat({" ", form, suffix});
    for (const std::string& form : forms.with_model) device.aliases += concat({" ", form, suffix});

    const std::string start = id_before_address(all[i]);
    const auto is_same_model = [&](const Unnamed& other) { return id_before_address(other) == start; };
    device.id_anywhere = std::count_if(all.begin(), all.end(), is_same_model) == 1 ? start : "";
  }
}

IdMatch match_id(std::string_view id, const DeviceReport& device) {
  if (id.empty()) return IdMatch::none;
  if (id == device.id) return IdMatch::exact;
  if (has_token(device.aliases, id)) return IdMatch::alias;
  return !device.id_anywhere.empty() && starts_with(id, device.id_anywhere) ? IdMatch::moved : IdMatch::none;
}

}  // namespace clshim_impl::choice
