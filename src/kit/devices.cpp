// Describing devices, and giving them IDs.
#include "kit/devices.hpp"

#include "kit/base.hpp"
#include "kit/os.hpp"

namespace clshim_impl {

// ---- The inventory ----

std::string title_of_device(std::string_view name, std::string_view product) {
  if (product.empty()) return concat({name});
  return contains(product, name) ? concat({product}) : concat({product, " (", name, ")"});
}

const char* type_word(cl_device_type type) {
  if ((type & CL_DEVICE_TYPE_GPU) != 0) return "gpu";
  if ((type & CL_DEVICE_TYPE_CPU) != 0) return "cpu";
  return (type & CL_DEVICE_TYPE_ACCELERATOR) != 0 ? "accelerator" : "other";
}

namespace choice {
namespace {

std::atomic<const Inventory*> kept_inventory{nullptr};

// The lowest of the platform's version, the device's and max_version, ignoring quirks.
Version api_version_of(const core::Platform& platform, const std::string& reported) {
  const Version taken = core::version_of_device(platform, reported);
  const Version of_device = parse_reported_version(reported).value_or(platform.version);
  const Version of_platform = parse_reported_version(platform.reported_version).value_or(taken);
  return std::min(platform.settings.max, platform.settings.assumed != 0 ? taken : std::min(of_device, of_platform));
}

void describe_device(GetDeviceInfo get_info, cl_device_id id, DeviceReport& device) {
  device.handle = id;
  device.name = query_text(get_info, id, CL_DEVICE_NAME);
  device.vendor = query_text(get_info, id, CL_DEVICE_VENDOR);
  device.version = query_text(get_info, id, CL_DEVICE_VERSION);
  device.driver_version = query_text(get_info, id, CL_DRIVER_VERSION);
  device.extensions = query_text(get_info, id, CL_DEVICE_EXTENSIONS);
  device.type = query_value<cl_device_type>(get_info, id, CL_DEVICE_TYPE);
  device.memory = query_value<cl_ulong>(get_info, id, CL_DEVICE_GLOBAL_MEM_SIZE);
  device.has_images = query_value<cl_bool>(get_info, id, CL_DEVICE_IMAGE_SUPPORT) != CL_FALSE;
  device.shares_host_memory = query_value<cl_bool>(get_info, id, CL_DEVICE_HOST_UNIFIED_MEMORY) != CL_FALSE;
  device.is_available = is_device_available(get_info, id);
  device.product = ask_for_product(get_info, device);
  ask_for_addresses(get_info, device);
}

std::vector<cl_device_id> devices_of(const clshim_symbols& cl, cl_platform_id platform) {
  return query_handles<cl_device_id>(cl.clGetDeviceIDs, platform, cl_device_type{CL_DEVICE_TYPE_ALL});
}

}  // namespace

PlatformReport describe_platform(const clshim_symbols& cl, cl_platform_id id) {
  const core::Platform& known = *core::find_platform(id);
  PlatformReport platform;
  platform.handle = id;
  platform.name = known.name;
  platform.version = known.reported_version;
  platform.vendor = query_text(get<Fn::clGetPlatformInfo>(cl), id, CL_PLATFORM_VENDOR);
  platform.file = os::real_path(core::file_of_driver(known).c_str());
  for (cl_device_id handle : devices_of(cl, id)) {
    DeviceReport& device = platform.devices.emplace_back();
    describe_device(get<Fn::clGetDeviceInfo>(cl), handle, device);
    device.api_version = api_version_of(known, device.version);
  }
  return platform;
}

const Inventory* inventory() {
  if (core::hooks() != nullptr) return core::hooks()->inventory();
  if (const Inventory* known = kept_inventory) return known;
  const clshim_status status = clshim_get_status();
  if (status == CLSHIM_STATUS_LOADING || status == CLSHIM_STATUS_FAILED) return nullptr;

  auto made = std::make_unique<Inventory>();
  for (cl_platform_id id : query_handles<cl_platform_id>(opencl().clGetPlatformIDs)) {
    if (core::find_platform(id) != nullptr) made->platforms.push_back(describe_platform(opencl(), id));
  }
  assign_ids(*made);
  const Inventory* sooner = nullptr;
  return kept_inventory.compare_exchange_strong(sooner, made.get()) ? made.release() : sooner;
}

std::vector<ShownDevice> shown_devices() {
  const os::Uncancellable uncancellable;
  const Inventory* const all = inventory();
  if (all == nullptr) return {};
  std::vector<ShownDevice> unmatched;
  for (const PlatformReport& platform : all->platforms) {
    for (const DeviceReport& device : platform.devices) unmatched.push_back({device.handle, &platform, &device});
  }
  std::vector<ShownDevice> shown;
  for (cl_platform_id platform : query_handles<cl_platform_id>(opencl().clGetPlatformIDs)) {
    for (cl_device_id handle : devices_of(opencl(), platform)) {
      const auto has_handle = [&](const ShownDevice& one) { return one.handle == handle; };
      auto found = std::find_if(unmatched.begin(), unmatched.end(), has_handle);
      if (found == unmatched.end()) {
        const std::string name = query_text(opencl().clGetDeviceInfo, handle, CL_DEVICE_NAME);
        const auto has_name = [&](const ShownDevice& one) {
          return one.device->name == name && one.device->rank != kHidden;
        };
        found = std::find_if(unmatched.begin(), unmatched.end(), has_name);
      }
      if (found == unmatched.end()) continue;
      shown.push_back({handle, found->platform, found->device});
      unmatched.erase(found);
    }
  }
  return shown;
}

}  // namespace choice
}  // namespace clshim_impl

namespace clshim_impl::choice {

// ---- IDs ----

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
  std::string driver_file;
  std::string tie_breaker;

  bool has(const std::string& form) const {
    return std::count(forms.plain.begin(), forms.plain.end(), form) +
               std::count(forms.with_model.begin(), forms.with_model.end(), form) >
           0;
  }
};

// Devices that would share an ID are numbered in the order of their tie breakers, and then of their positions.
// The first has no number.
std::string number_suffix(std::size_t index, const std::vector<Unnamed>& all, std::string Unnamed::*tie_breaker,
                          FunctionRef<bool(const Unnamed& other)> shares_it) {
  const std::string& own = all[index].*tie_breaker;
  std::size_t number = 1;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const bool is_earlier = all[i].*tie_breaker != own ? all[i].*tie_breaker < own : i < index;
    if (is_earlier && shares_it(all[i])) ++number;
  }
  return number == 1 ? "" : '.' + decimal(number);
}

// The ID that the device had while `form` was its best. If that is its name, it had no address or UUID to sort by.
std::string earlier_id(const std::string& form, std::size_t index, const std::vector<Unnamed>& all) {
  const auto tie_breaker = form == all[index].forms.plain[0] ? &Unnamed::driver_file : &Unnamed::tie_breaker;
  return form + number_suffix(index, all, tie_breaker, [&](const Unnamed& other) { return other.has(form); });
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
      all.push_back({&device, forms_of(platform, device), platform.file,
                     concat({device.pci_address, " ", device.uuid, " ", platform.file})});
    }
  }
  for (std::size_t i = 0; i < all.size(); ++i) {
    DeviceReport& device = *all[i].device;
    const Forms& forms = all[i].forms;
    const auto shares_id = [&](const Unnamed& other) { return other.forms.plain.back() == forms.plain.back(); };
    device.id = forms.best() + number_suffix(i, all, &Unnamed::tie_breaker, shares_id);
    device.aliases = concat({device.uuid, " ", device.pci_address});
    for (const std::string& form : forms.plain) device.aliases += ' ' + earlier_id(form, i, all);
    for (const std::string& form : forms.with_model) device.aliases += ' ' + earlier_id(form, i, all);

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

// ---- Names ----

namespace {

// It stands between a number and a letter that follows without a gap, as in A10G.
constexpr char kJoint[] = "\t";

bool is_letter(char letter) { return letter >= 'a' && letter <= 'z'; }
bool is_in_word(char letter) { return is_letter(letter) || is_digit(letter); }

// In lower case, with numbers as words of their own: "Intel(R) Arc(TM) A770" gives "intel arc a 770".
std::string plain_words(std::string_view name) {
  std::string words;
  for (const char letter : replace_all(replace_all(lower_case(name), "(r)", " "), "(tm)", " ")) {
    const bool separates = letter == ' ' || letter == '-' || letter == '_';
    const char last = words.empty() ? ' ' : words.back();
    if (last != ' ' && (separates || is_digit(letter) != is_digit(last))) words += is_letter(letter) ? kJoint : " ";
    if (!separates) words += letter;
  }
  return std::string(trim(words));
}

std::string without_joints(std::string_view words) { return replace_all(words, kJoint, " "); }

}  // namespace

bool is_whole_in_name(std::string_view typed, std::string_view name) {
  const std::string wanted = without_joints(plain_words(typed));
  if (wanted.empty()) return false;
  const std::string with_joints = ' ' + plain_words(name) + ' ';
  const std::string words = without_joints(with_joints);
  const bool is_number_alone = parse_number(wanted).has_value();  // 5500 may well stand for the 5500M
  for (std::size_t at = words.find(wanted); at != std::string::npos; at = words.find(wanted, at + 1)) {
    const char next = with_joints[at + wanted.size()];
    const bool starts_a_word = !is_in_word(words[at - 1]) || !is_in_word(wanted.front());
    const bool ends_a_word = next == *kJoint ? is_number_alone : !is_in_word(next) || !is_in_word(wanted.back());
    if (starts_a_word && ends_a_word) return true;
  }
  return false;
}

bool is_in_name(std::string_view typed, std::string_view name) {
  if (has_digit(typed)) return is_whole_in_name(typed, name);
  const std::string wanted = plain_words(typed);
  return contains(lower_case(name), lower_case(typed)) || (!wanted.empty() && contains(plain_words(name), wanted));
}

// ---- Products ----

namespace {

// Commas separate the `names`.
bool has_any_of(std::string_view name, std::string_view names) {
  const std::vector<std::string> all = split(names, ',');
  return std::any_of(all.begin(), all.end(), [&](const std::string& one) { return is_whole_in_name(one, name); });
}

}  // namespace

std::string ask_for_product(GetDeviceInfo get_info, const DeviceReport& device) {
  constexpr cl_device_info kAmdBoardName = 0x4038;
  if (has_token(device.extensions, "cl_amd_device_attribute_query")) {
    return query_text(get_info, device.handle, kAmdBoardName);
  }
  // Most Adrenos are named "QUALCOMM Adreno(TM)", and have their model only in "OpenCL 2.0 Adreno(TM) 630".
  constexpr std::string_view kAdreno = "Adreno(TM)";
  return ends_with(device.name, kAdreno) ? concat({device.name, text_after(device.version, kAdreno)}) : "";
}

Rank rank_of_driver(const PlatformReport& platform, const DeviceReport& device) {
  const bool translates = platform.name == "OpenCLOn12" || platform.name == "clvk" || starts_with(device.name, "zink ");
  return (device.is_gpu() && device.api_version < 120 ? 2 : 0) + (translates ? 1 : 0);
}

bool is_emulator(const DeviceReport& device) {
  return has_any_of(device.name, "emulation,emulator,simulator,llvmpipe,softpipe,swiftshader,basic render driver");
}

// Older drivers deny sharing the memory, since the firmware sets a part of it aside for the GPU.
bool is_integrated(const DeviceReport& device) {
  constexpr char kInsideAProcessor[] =
      // AMD's chips, as ROCm, Mesa and Catalyst call them
      "gfx700,gfx703,gfx801,gfx810,gfx902,gfx909,gfx90c,gfx1033,gfx1035,gfx1036,gfx1037,gfx1103,gfx1150,gfx1151,"
      "gfx1152,gfx1153,palm,sumo,aruba,kaveri,kabini,mullins,carrizo,stoney,raven,picasso,renoir,vangogh,rembrandt,"
      "yellow carp,mendocino,phoenix,loveland,winterpark,beavercreek,devastator,scrapper,spectre,spooky,kalindi,"
      // Intel's, and those of phones and boards
      "hd graphics,uhd graphics,iris,gt1,gt2,gt3,adreno,mali,powervr,videocore,v3d,vivante";
  const bool is_card_of_that_name = is_whole_in_name("xe max", device.name);
  return device.is_gpu() &&
         (device.shares_host_memory || (has_any_of(device.name, kInsideAProcessor) && !is_card_of_that_name));
}

std::string_view release_of(const DeviceReport& device, std::string_view wanted) {
  // Mali's driver version only repeats the OpenCL version. The release is in "OpenCL 3.0 v1.r32p1-01eac0".
  if (wanted[0] == 'r') return text_after(device.version, " v1.r");

  // Adreno's reads "OpenCL 3.0 QUALCOMM build: 0676.73 Compiler E031.41.03.62", and older ones have no build number.
  // Builds count from several hundred, and compilers stay far below that.
  const std::string_view build = text_after(device.driver_version, "QUALCOMM build: ");
  if (build.empty()) return wanted[0] == 'e' ? "" : std::string_view(device.driver_version);
  const bool wants_build = parse_number(wanted.substr(0, wanted.find('.'))).value_or(0) >= 100;
  return wants_build && is_digit(build[0]) ? build : text_after(build, "Compiler ");
}

}  // namespace clshim_impl::choice
