#include <clshim/info_list.h>

#include <algorithm>

#include "base/text.hpp"
#include "report/call_log.hpp"

namespace clshim_core::report {
namespace {

// Query names are unique across all kinds of object.
// clang-format off
#define CLSHIM_PARAMETERS(X) \
  CLSHIM_INFO_LIST(X) \
  X(, CL_PLATFORM_HOST_TIMER_RESOLUTION, ) \
  X(, CL_PLATFORM_NUMERIC_VERSION, ) \
  X(, CL_PLATFORM_EXTENSIONS_WITH_VERSION, ) \
  X(, CL_DEVICE_IMAGE_PITCH_ALIGNMENT, ) \
  X(, CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT, ) \
  X(, CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, ) \
  X(, CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, ) \
  X(, CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, ) \
  X(, CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, ) \
  X(, CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, ) \
  X(, CL_DEVICE_MAX_ON_DEVICE_QUEUES, ) \
  X(, CL_DEVICE_MAX_ON_DEVICE_EVENTS, ) \
  X(, CL_DEVICE_SVM_CAPABILITIES, ) \
  X(, CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, ) \
  X(, CL_DEVICE_MAX_PIPE_ARGS, ) \
  X(, CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS, ) \
  X(, CL_DEVICE_PIPE_MAX_PACKET_SIZE, ) \
  X(, CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, ) \
  X(, CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, ) \
  X(, CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT, ) \
  X(, CL_DEVICE_IL_VERSION, ) \
  X(, CL_DEVICE_MAX_NUM_SUB_GROUPS, ) \
  X(, CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, ) \
  X(, CL_DEVICE_NUMERIC_VERSION, ) \
  X(, CL_DEVICE_EXTENSIONS_WITH_VERSION, ) \
  X(, CL_DEVICE_ILS_WITH_VERSION, ) \
  X(, CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION, ) \
  X(, CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, ) \
  X(, CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, ) \
  X(, CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, ) \
  X(, CL_DEVICE_OPENCL_C_ALL_VERSIONS, ) \
  X(, CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, ) \
  X(, CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, ) \
  X(, CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, ) \
  X(, CL_DEVICE_OPENCL_C_FEATURES, ) \
  X(, CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, ) \
  X(, CL_DEVICE_PIPE_SUPPORT, ) \
  X(, CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED, ) \
  X(, CL_QUEUE_SIZE, ) \
  X(, CL_QUEUE_DEVICE_DEFAULT, ) \
  X(, CL_QUEUE_PROPERTIES_ARRAY, ) \
  X(, CL_MEM_USES_SVM_POINTER, ) \
  X(, CL_MEM_PROPERTIES, ) \
  X(, CL_PIPE_PACKET_SIZE, ) \
  X(, CL_PIPE_MAX_PACKETS, ) \
  X(, CL_PIPE_PROPERTIES, ) \
  X(, CL_SAMPLER_PROPERTIES, ) \
  X(, CL_PROGRAM_IL, ) \
  X(, CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT, ) \
  X(, CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT, ) \
  X(, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE, ) \
  X(, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, ) \
  X(, CL_KERNEL_MAX_NUM_SUB_GROUPS, ) \
  X(, CL_KERNEL_COMPILE_NUM_SUB_GROUPS, ) \
  X(, CL_PROFILING_COMMAND_COMPLETE, ) \
  X(, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, ) \
  X(, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, )
// clang-format on

#define CLSHIM_VALUE(object, name, type) name,
#define CLSHIM_NAME(object, name, type) #name "\0"
constexpr std::uint16_t kValues[] = {CLSHIM_PARAMETERS(CLSHIM_VALUE)};
constexpr char kNames[] = CLSHIM_PARAMETERS(CLSHIM_NAME);
#undef CLSHIM_VALUE
#undef CLSHIM_NAME

// Each name as the number of letters that it shares with the one before, and then the rest. That halves the table.
template <std::size_t Room>
struct Shortened {
  constexpr Shortened() {
    std::string_view previous;
    for (const char* next = kNames; *next != '\0'; next += previous.size() + 1) {
      const std::string_view name = next;
      std::size_t shared = 0;
      while (shared < std::min(name.size(), previous.size()) && name[shared] == previous[shared]) ++shared;
      bytes[size++] = static_cast<char>(shared);
      for (const char letter : name.substr(shared)) bytes[size++] = letter;
      ++size;
      previous = name;
    }
  }
  char bytes[Room] = {};
  std::size_t size = 0;
};
constexpr Shortened<Shortened<2 * sizeof kNames>().size> kShortened;

}  // namespace

std::string parameter_name(std::uint64_t value) {
  std::string name;
  const char* entry = kShortened.bytes;
  for (const std::uint16_t known : kValues) {
    name.erase(static_cast<std::size_t>(*entry++));
    for (char letter = *entry++; letter != '\0'; letter = *entry++) name += letter;
    if (known == value) return name;
  }
  return "0x" + hex(value);
}

}  // namespace clshim_core::report
