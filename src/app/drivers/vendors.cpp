#include <algorithm>

#include "app/drivers/candidates.hpp"

namespace clshim_impl::drivers {
namespace {

struct Match {
  std::string path;
  std::vector<std::uint64_t> version = {};  // what # stood for
};

// A name that a person has changed, such as rocm-6.1.0.disabled, fits no pattern.
bool fits(const std::string& pattern, const std::string& name, std::vector<std::uint64_t>& version) {
  const std::size_t mark = pattern.find('#');
  if (mark == std::string::npos) {
    const auto dots_in = [](const std::string& text) { return std::count(text.begin(), text.end(), '.'); };
    return matches_pattern(pattern, name) && dots_in(pattern) == dots_in(name);
  }
  if (!starts_with(name, pattern.substr(0, mark))) return false;
  for (const std::string& part : split(name.substr(mark), '.')) {
    const std::optional<std::uint64_t> number = parse_number(part);
    if (!number) return false;
    version.push_back(*number);
  }
  return true;
}

// Adds the files that a path with patterns in it stands for.
void expand(const Match& pattern, std::vector<Match>& files) {
  const std::size_t wildcard = pattern.path.find_first_of("*#");
  if (wildcard == std::string::npos) {
    if (os::is_file(pattern.path)) files.push_back(pattern);
    return;
  }
  const std::string up_to_name = pattern.path.substr(0, pattern.path.find('/', wildcard));
  const std::vector<std::string> entries = sorted(os::list_folder(os::parent_folder(up_to_name)));
  for (const std::string& entry : entries) {
    Match match{entry + pattern.path.substr(up_to_name.size()), pattern.version};
    if (!has_pattern(entry) && fits(os::file_name(up_to_name), os::file_name(entry), match.version))
      expand(match, files);
  }
}

}  // namespace

const Vendor kNvidia = {
    "NVIDIA",
    0x10de,
    "nvidia",
    "/dev/nvidiactl",
    "*nvidia* nvopencl*",
    "nvidia",
    "libnvidia-opencl.so.1",
    "/usr/local/nvidia/lib64 /usr/local/nvidia/lib /usr/lib/*-linux-gnu/nvidia/current",
    "libcuda.so.1 libnvidia-gpucomp.so.* libnvidia-compiler.so.* libnvidia-nvvm.so.4 libnvidia-ptxjitcompiler.so.1",
    "nvidia",
    "",
    "Install NVIDIA's kernel driver, keep nouveau from loading, and restart. Under Secure Boot the module must be "
    "signed.",
    "NVIDIA's OpenCL driver (Debian: nvidia-opencl-icd; Ubuntu: libnvidia-compute-<version>; Fedora: "
    "xorg-x11-drv-nvidia-cuda from RPM Fusion; Arch: opencl-nvidia; openSUSE: nvidia-compute-G06)",
    "--gpus 1 -e NVIDIA_DRIVER_CAPABILITIES=compute,utility"};

const Vendor kAmd = {
    "AMD",
    0x1002,
    "amdgpu",
    "/dev/kfd",
    "*amdocl* amd?accelerated*",
    "amd advanced",
    "libamdocl64.so libamdocl64.so.#",
    "/opt/rocm/lib/opencl /opt/rocm/lib /opt/rocm/opencl/lib /opt/rocm/core/lib/opencl /opt/rocm/core-#/lib/opencl "
    "/opt/rocm-#/lib/opencl /opt/rocm-#/lib /opt/rocm-#/opencl/lib /opt/amdgpu-pro/lib64 "
    "/opt/amdgpu-pro/lib/*-linux-gnu /usr/lib64",
    "",
    "amdocl64",
    "AMD_LOG_LEVEL=2 HSAKMT_DEBUG_LEVEL=4",
    "Have the kernel driver amdgpu take the card, and restart.",
    "AMD's ROCm (Debian from 13, Ubuntu from 24.04: rocm-opencl-icd; Fedora: rocm-opencl; Arch: rocm-opencl-runtime; "
    "Debian 12, older Ubuntu, openSUSE: rocm-opencl-runtime from AMD's own repository)",
    "--device /dev/kfd --device /dev/dri"};

const Vendor kIntel = {
    "Intel",
    0x8086,
    "i915 xe",
    "",
    "*igdrcl* intel*graphics*",
    "intel",
    "libigdrcl.so libigdrcl_legacy1.so",
    "/usr/lib/*-linux-gnu/intel-opencl /usr/lib64/intel-opencl /usr/lib/intel-opencl /usr/local/lib/intel-opencl",
    "libigc.so.1 libigc.so.2 libigdfcl.so.1 libigdfcl.so.2",
    "intel",
    "NEOReadDebugKeys=1 PrintDebugMessages=1",
    "Have the kernel driver i915 or xe take the GPU, and restart. A new GPU may need a newer kernel.",
    "Intel's compute runtime (Debian 12, Ubuntu: intel-opencl-icd; Debian 13: the packages of Intel's own "
    "compute-runtime releases; Fedora, Arch: intel-compute-runtime; openSUSE: intel-opencl)",
    "--device /dev/dri"};

const Vendor kArm = {
    "Arm",
    0,
    "mali",
    "/dev/mali0",
    "libmali* mali* arm?platform",
    "arm",
    "libMaliOpenCL.so.1 libmali.so.1 libmali.so libmali-*-*.so",
    "/usr/lib/*-linux-gnu*/mali /usr/lib/mali /usr/lib/*-linux-gnu*/libmali-* /usr/lib/*-linux-gnu* /usr/lib",
    "",
    "mali",
    "",
    "Start a kernel with Arm's own driver, which the board's maker provides.",
    "the libmali of the board's maker",
    "--device /dev/mali0"};

const Vendor kMesa = {
    "Mesa",
    0,
    "amdgpu radeon i915 xe nouveau panfrost panthor msm msm_dpu msm_mdp adreno asahi v3d",
    "",
    "*rusticl* *mesaopencl* mesa.icd clover",
    "",
    "libRusticlOpenCL.so.1",
    "",
    "",
    "rusticl",
    "",
    "",
    "Mesa's rusticl (Debian, Ubuntu: mesa-opencl-icd; Fedora: mesa-libOpenCL; Arch: opencl-mesa; openSUSE: "
    "Mesa-libRusticlOpenCL)",
    "--device /dev/dri"};

const Vendor* vendor_of(const Subject& driver) {
  for (const Vendor* vendor : {&kNvidia, &kAmd, &kIntel, &kArm, &kMesa}) {
    for (const std::string& pattern : split_list(vendor->driver_names, ' ')) {
      for (const std::string* name : {&driver.library, &driver.name}) {
        if (matches_pattern(pattern, lower_case(os::file_name(*name)))) return vendor;
      }
    }
  }
  return nullptr;
}

bool is_maker(const Vendor& vendor, std::string_view device_vendor) {
  const std::vector<std::string> words = split_list(vendor.device_words, ' ');
  const std::string maker = lower_case(device_vendor);
  return std::any_of(words.begin(), words.end(), [&](const std::string& word) { return starts_with(maker, word); });
}

std::vector<std::string> files_of(const Vendor& vendor, const std::string& name) {
  std::vector<Match> matches;
  for (const std::string& folder : split_list(vendor.folders, ' ')) expand({concat({folder, "/", name})}, matches);
  std::vector<std::string> files;
  while (!matches.empty()) {
    const auto is_better = [](const Match& a, const Match& b) {
      return !b.version.empty() && (a.version.empty() || a.version > b.version);
    };
    const auto best = std::min_element(matches.begin(), matches.end(), is_better);
    files.push_back(best->path);
    matches.erase(best);
  }
  return files;
}

}  // namespace clshim_impl::drivers
