#include "kit/choice/product.hpp"

#include "kit/choice/names.hpp"
#include "kit/queries.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::choice {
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

bool is_translation_layer(const PlatformReport& platform, const DeviceReport& device) {
  return platform.name == "OpenCLOn12" || platform.name == "clvk" || starts_with(device.name, "zink ");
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
