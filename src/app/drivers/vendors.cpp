#include "app/drivers/vendors.hpp"

#include <algorithm>

#include "kit/os/files.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::drivers {
namespace {

// The folders that a pattern such as /opt/rocm-*/lib stands for.
std::vector<std::string> expand(const std::string& pattern) {
  const std::size_t star = pattern.find('*');
  if (star == std::string::npos) return {pattern};
  const std::size_t name_end = std::min(pattern.find('/', star), pattern.size());
  const std::string with_star = pattern.substr(0, name_end);
  std::vector<std::string> folders;
  for (const std::string& entry : os::list_folder(os::parent_folder(with_star))) {
    if (matches_pattern(with_star, entry)) folders.push_back(entry + pattern.substr(name_end));
  }
  // Of two version numbers, the longer is the newer: 6.10 comes after 6.9.
  std::sort(folders.begin(), folders.end(), [](const std::string& a, const std::string& b) {
    return a.size() != b.size() ? a.size() > b.size() : a > b;
  });
  return folders;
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
    "libamdocl64.so",
    "/opt/rocm/lib /opt/rocm/opencl/lib /opt/rocm-*/lib /opt/rocm-*/opencl/lib /opt/amdgpu-pro/lib64 "
    "/opt/amdgpu-pro/lib/*-linux-gnu",
    "",
    "amdocl64",
    "Have the kernel driver amdgpu take the card, and restart.",
    "AMD's ROCm (Debian, Ubuntu: rocm-opencl-icd; Fedora: rocm-opencl; Arch: rocm-opencl-runtime; openSUSE: "
    "rocm-opencl from AMD's repository)",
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
    "Have the kernel driver i915 or xe take the GPU, and restart. A new GPU may need a newer kernel.",
    "Intel's compute runtime (Debian, Ubuntu: intel-opencl-icd; Fedora, Arch: intel-compute-runtime; openSUSE: "
    "intel-opencl)",
    "--device /dev/dri"};

const Vendor kArm = {"Arm",
                     0,
                     "mali",
                     "/dev/mali0",
                     "libmali* mali* arm?platform",
                     "arm",
                     "libMaliOpenCL.so.1 libmali.so.1 libmali.so",
                     "/usr/lib/*-linux-gnu/mali /usr/lib/mali",
                     "",
                     "mali",
                     "Start a kernel with Arm's own driver, which the board's maker provides.",
                     "the libmali of the board's maker",
                     "--device /dev/mali0"};

const Vendor kMesa = {
    "Mesa",
    0,
    "amdgpu radeon i915 xe nouveau panfrost panthor msm msm_dpu msm_mdp adreno asahi",
    "",
    "*rusticl* *mesaopencl* mesa.icd clover",
    "",
    "libRusticlOpenCL.so.1",
    "",
    "",
    "rusticl",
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

std::vector<std::string> folders_of(const Vendor& vendor) {
  std::vector<std::string> folders;
  for (const std::string& pattern : split_list(vendor.folders, ' ')) {
    for (const std::string& folder : expand(pattern)) {
      if (os::file_info(folder).kind == os::FileKind::folder) folders.push_back(folder);
    }
  }
  return folders;
}

}  // namespace clshim_impl::drivers
