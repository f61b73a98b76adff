// Queries that are newer than a driver, and whose true answer is known all the same.
// The answers for absent features are those of the specification's appendix on backward compatibility.
#include "core/fallback/fallbacks.hpp"

namespace clshim_impl::core {
namespace {

using Kind = NewerQuery::Kind;
using Unless = NewerQuery::Unless;

// ---- The table ----

constexpr std::uint16_t kUnknown = 0xffff;

// The feature is missing before OpenCL 2.0. From there on the answer is `from_2_0`.
constexpr NewerQuery fixed(Fn function, cl_uint name, Version since, Kind kind, std::uint16_t before_2_0 = 0,
                           std::uint16_t from_2_0 = 0, Unless unless = Unless::never) {
  return {static_cast<std::uint16_t>(name),
          static_cast<std::uint16_t>(since),
          before_2_0,
          from_2_0,
          function,
          kind,
          unless};
}

constexpr NewerQuery absent(Fn function, cl_uint name, Version since, Kind kind, Unless unless = Unless::never) {
  return fixed(function, name, since, kind, 0, 0, unless);
}

constexpr NewerQuery derived(Fn function, cl_uint name, Version since, Kind kind, cl_uint from = 0) {
  return fixed(function, name, since, kind, static_cast<std::uint16_t>(from));
}

constexpr Fn kPlatform = Fn::clGetPlatformInfo;
constexpr Fn kDevice = Fn::clGetDeviceInfo;
constexpr Fn kMemory = Fn::clGetMemObjectInfo;
constexpr Fn kImage = Fn::clGetImageInfo;
constexpr Fn kProgram = Fn::clGetProgramInfo;

constexpr std::uint16_t kLeastAtomics = CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP;
constexpr std::uint16_t kLeastFences = kLeastAtomics | CL_DEVICE_ATOMIC_ORDER_ACQ_REL;
constexpr std::uint16_t kAllAtomics =
    kLeastFences | CL_DEVICE_ATOMIC_ORDER_SEQ_CST | CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;
constexpr std::uint16_t kAllFences = kAllAtomics | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM;

constexpr NewerQuery kNewerQueries[] = {
    absent(kDevice, CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, 110, Kind::number, Unless::fp16),
    absent(kDevice, CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF, 110, Kind::number, Unless::fp16),
    absent(kDevice, CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, 110, Kind::number, Unless::fp64),
    derived(kDevice, CL_DEVICE_OPENCL_C_VERSION, 110, Kind::first_c_version),
    derived(Fn::clGetContextInfo, CL_CONTEXT_NUM_DEVICES, 110, Kind::count, CL_CONTEXT_DEVICES),
    absent(kMemory, CL_MEM_ASSOCIATED_MEMOBJECT, 110, Kind::word),
    absent(kMemory, CL_MEM_OFFSET, 110, Kind::word),
    derived(Fn::clGetEventInfo, CL_EVENT_CONTEXT, 110, Kind::context_of_queue, CL_EVENT_COMMAND_QUEUE),

    absent(kDevice, CL_DEVICE_DOUBLE_FP_CONFIG, 120, Kind::bits, Unless::fp64),
    absent(kDevice, CL_DEVICE_LINKER_AVAILABLE, 120, Kind::number),
    absent(kDevice, CL_DEVICE_BUILT_IN_KERNELS, 120, Kind::empty_text),
    absent(kDevice, CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, 120, Kind::word),
    absent(kDevice, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, 120, Kind::word),
    absent(kDevice, CL_DEVICE_PARENT_DEVICE, 120, Kind::word, Unless::fission),
    absent(kDevice, CL_DEVICE_PARTITION_MAX_SUB_DEVICES, 120, Kind::number, Unless::fission),
    absent(kDevice, CL_DEVICE_PARTITION_PROPERTIES, 120, Kind::word, Unless::fission),
    absent(kDevice, CL_DEVICE_PARTITION_AFFINITY_DOMAIN, 120, Kind::bits, Unless::fission),
    absent(kDevice, CL_DEVICE_PARTITION_TYPE, 120, Kind::word, Unless::fission),
    fixed(kDevice, CL_DEVICE_REFERENCE_COUNT, 120, Kind::number, 1, 1, Unless::fission),
    absent(kDevice, CL_DEVICE_PRINTF_BUFFER_SIZE, 120, Kind::word, Unless::printing),
    absent(kImage, CL_IMAGE_ARRAY_SIZE, 120, Kind::word),
    absent(kImage, CL_IMAGE_BUFFER, 120, Kind::word),
    absent(kImage, CL_IMAGE_NUM_MIP_LEVELS, 120, Kind::number),
    absent(kImage, CL_IMAGE_NUM_SAMPLES, 120, Kind::number),
    derived(kProgram, CL_PROGRAM_NUM_KERNELS, 120, Kind::kernel_count),
    derived(kProgram, CL_PROGRAM_KERNEL_NAMES, 120, Kind::kernel_names),
    derived(Fn::clGetProgramBuildInfo, CL_PROGRAM_BINARY_TYPE, 120, Kind::binary_type, CL_PROGRAM_BUILD_STATUS),

    absent(kDevice, CL_DEVICE_IMAGE_PITCH_ALIGNMENT, 200, Kind::number, Unless::image_from_buffer),
    absent(kDevice, CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT, 200, Kind::number, Unless::image_from_buffer),
    absent(kDevice, CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, 200, Kind::number),
    absent(kDevice, CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, 200, Kind::word),
    absent(kDevice, CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, 200, Kind::word),
    absent(kDevice, CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, 200, Kind::bits),
    absent(kDevice, CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, 200, Kind::number),
    absent(kDevice, CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, 200, Kind::number),
    absent(kDevice, CL_DEVICE_MAX_ON_DEVICE_QUEUES, 200, Kind::number),
    absent(kDevice, CL_DEVICE_MAX_ON_DEVICE_EVENTS, 200, Kind::number),
    absent(kDevice, CL_DEVICE_SVM_CAPABILITIES, 200, Kind::bits, Unless::svm),
    absent(kDevice, CL_DEVICE_MAX_PIPE_ARGS, 200, Kind::number),
    absent(kDevice, CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS, 200, Kind::number),
    absent(kDevice, CL_DEVICE_PIPE_MAX_PACKET_SIZE, 200, Kind::number),
    absent(kDevice, CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, 200, Kind::number),
    absent(kDevice, CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, 200, Kind::number),
    absent(kDevice, CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT, 200, Kind::number),
    absent(kMemory, CL_MEM_USES_SVM_POINTER, 200, Kind::number),
    absent(Fn::clGetProgramBuildInfo, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE, 200, Kind::word),
    derived(Fn::clGetEventProfilingInfo, CL_PROFILING_COMMAND_COMPLETE, 200, Kind::same, CL_PROFILING_COMMAND_END),

    absent(kPlatform, CL_PLATFORM_HOST_TIMER_RESOLUTION, 210, Kind::bits),
    absent(kDevice, CL_DEVICE_IL_VERSION, 210, Kind::empty_text, Unless::il),
    absent(kDevice, CL_DEVICE_MAX_NUM_SUB_GROUPS, 210, Kind::number, Unless::sub_groups),
    absent(kDevice, CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, 210, Kind::number, Unless::sub_groups),
    fixed(Fn::clGetCommandQueueInfo, CL_QUEUE_DEVICE_DEFAULT, 210, Kind::word, 0, kUnknown),
    absent(kProgram, CL_PROGRAM_IL, 210, Kind::empty_list, Unless::il),

    absent(kProgram, CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT, 220, Kind::number),
    absent(kProgram, CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT, 220, Kind::number),

    derived(kPlatform, CL_PLATFORM_NUMERIC_VERSION, 300, Kind::numeric_version, CL_PLATFORM_VERSION),
    derived(kPlatform, CL_PLATFORM_EXTENSIONS_WITH_VERSION, 300, Kind::names_with_version, CL_PLATFORM_EXTENSIONS),
    derived(kDevice, CL_DEVICE_NUMERIC_VERSION, 300, Kind::numeric_version, CL_DEVICE_VERSION),
    derived(kDevice, CL_DEVICE_EXTENSIONS_WITH_VERSION, 300, Kind::names_with_version, CL_DEVICE_EXTENSIONS),
    derived(kDevice, CL_DEVICE_ILS_WITH_VERSION, 300, Kind::names_with_version, CL_DEVICE_IL_VERSION),
    derived(kDevice, CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION, 300, Kind::no_names, CL_DEVICE_BUILT_IN_KERNELS),
    derived(kDevice, CL_DEVICE_OPENCL_C_ALL_VERSIONS, 300, Kind::c_versions, CL_DEVICE_OPENCL_C_VERSION),
    fixed(kDevice, CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, 300, Kind::bits, kLeastAtomics, kAllAtomics),
    fixed(kDevice, CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, 300, Kind::bits, kLeastFences, kAllFences),
    fixed(kDevice, CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, 300, Kind::number, CL_FALSE, CL_TRUE, Unless::non_uniform),
    fixed(kDevice, CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, 300, Kind::number, CL_FALSE, CL_TRUE),
    fixed(kDevice, CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, 300, Kind::number, CL_FALSE, CL_TRUE),
    fixed(kDevice, CL_DEVICE_PIPE_SUPPORT, 300, Kind::number, CL_FALSE, CL_TRUE),
    derived(kDevice, CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, 300, Kind::device_enqueue),
};

// ---- Answers ----

// Part of the names of the extensions that may supply a feature, in the order of Unless.
constexpr char kExtensionWords[] =
    "\0fp16\0fp64\0device_fission\0printf\0image2d_from_buffer\0shared_virtual_memory\0il_program\0subgroups\0non_"
    "uniform";

bool may_have_extension(const RouteTable& cl, const NewerQuery& row, Ask ask) {
  if (row.unless == Unless::never) return false;
  if (row.function != kDevice) return cl.create_program_with_il_khr != nullptr;
  const char* word = kExtensionWords;
  for (auto earlier = static_cast<int>(row.unless); earlier > 0; --earlier) word = next_packed(word);
  return contains(core::query_text(ask, CL_DEVICE_EXTENSIONS), word);
}

cl_version numeric(Version version) { return CL_MAKE_VERSION(version / 100, version / 10 % 10, 0); }

void add_name(std::string_view name, Version version, List<cl_name_version>& list) {
  cl_name_version entry{numeric(version), {}};
  if (name.size() >= sizeof entry.name) return;
  std::copy(name.begin(), name.end(), entry.name);
  list.add(entry);
}

// An extension counts as its first version. An intermediate language has its own, as in "SPIR-V_1.2".
void add_names(std::string_view text, List<cl_name_version>& list) {
  for (take_leading(text, " "); !text.empty(); take_leading(text, " ")) {
    const std::string_view word(text.data(), std::min(text.find(' '), text.size()));
    const std::size_t last = word.rfind('_');
    const auto version = parse_version({word.data() + last + 1, word.size() - last - 1});
    add_name({word.data(), version ? last : word.size()}, version.value_or(kOldestVersion), list);
    text.remove_prefix(word.size());
  }
}

// `text` is that of the row's older query. It is empty where the driver is too old for that one too.
cl_int list_names(const NewerQuery& row, std::string_view text, Reply reply) {
  List<cl_name_version> list;
  if (row.kind == Kind::names_with_version) add_names(text, list);
  if (row.kind == Kind::no_names && !trim(text).empty()) return CL_INVALID_VALUE;
  if (row.kind == Kind::c_versions) {
    const Version newest =
        parse_reported_version(Text({"OpenCL ", text_after(text, "OpenCL C ")})).value_or(kOldestVersion);
    for (const Version version : {100U, 110U, 120U, 200U}) {
      if (version <= newest) add_name("OpenCL C", version, list);
    }
  }
  return reply.bytes(list.begin(), list.size() * sizeof(cl_name_version));
}

cl_int describe_kernels(const RouteTable& cl, cl_program program, Kind kind, Reply reply) {
  const auto create = cl.native.clCreateKernelsInProgram;
  cl_uint count = 0;
  if (const cl_int error = create != nullptr ? create(program, 0, nullptr, &count) : CL_INVALID_VALUE) return error;
  if (kind == Kind::kernel_count) return reply(std::size_t{count});
  List<cl_kernel> kernels;
  if (count > 0 && kernels.add_zeros(count)) {
    if (const cl_int error = create(program, count, kernels.begin(), nullptr)) return error;
  }
  List<char> names;
  for (cl_kernel kernel : kernels) {
    if (!names.is_empty()) names.add(';');
    const Text name = core::query_text(cl.native.clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
    for (const char letter : std::string_view(name)) names.add(letter);
    cl.native.clReleaseKernel(kernel);
  }
  names.add('\0');
  return reply.bytes(names.begin(), names.size());
}

// Before OpenCL 1.2 every binary is an executable. A program without source was made from one.
cl_int tell_binary_type(const RouteTable& cl, cl_program program, cl_build_status status, Reply reply) {
  const bool has_source = query_size(cl.native.clGetProgramInfo, program, CL_PROGRAM_SOURCE) > 1;
  const bool has_binary = status == CL_BUILD_SUCCESS || (status == CL_BUILD_NONE && !has_source);
  return reply(has_binary ? cl_uint{CL_PROGRAM_BINARY_TYPE_EXECUTABLE} : cl_uint{CL_PROGRAM_BINARY_TYPE_NONE});
}

cl_int answer_fixed(const RouteTable& cl, const NewerQuery& row, Ask ask, Reply reply) {
  const std::uint16_t number = cl.reported_version >= 200 ? row.from_2_0 : row.before_2_0;
  const bool is_mandatory = number != row.before_2_0;
  if (number == kUnknown || (!is_mandatory && may_have_extension(cl, row, ask))) return CL_INVALID_VALUE;
  if (row.kind == Kind::number) return reply(cl_uint{number});
  if (row.kind == Kind::bits) return reply(cl_ulong{number});
  if (row.kind == Kind::word) return reply(std::size_t{number});
  return reply.bytes("", row.kind == Kind::empty_text ? 1 : 0);
}

cl_int answer(const RouteTable& cl, const NewerQuery& row, void* object, Ask ask, Reply reply) {
  const cl_uint older = row.before_2_0;
  switch (row.kind) {
    case Kind::same:
      return ask(older, reply.room, reply.value, reply.size);
    case Kind::count:
      return reply(static_cast<cl_uint>(query_size(ask, older) / sizeof(void*)));
    case Kind::numeric_version:
      return reply(numeric(parse_reported_version(core::query_text(ask, older)).value_or(cl.reported_version)));
    case Kind::names_with_version:
    case Kind::no_names:
    case Kind::c_versions:
      return list_names(row, core::query_text(ask, older), reply);
    case Kind::first_c_version:
      return reply.text("OpenCL C 1.0 ");
    case Kind::context_of_queue:
      return cl.call<Fn::clGetCommandQueueInfo>(query_value<cl_command_queue>(ask, older), CL_QUEUE_CONTEXT, reply.room,
                                                reply.value, reply.size);
    case Kind::kernel_count:
    case Kind::kernel_names:
      return describe_kernels(cl, static_cast<cl_program>(object), row.kind, reply);
    case Kind::binary_type:
      return tell_binary_type(cl, static_cast<cl_program>(object), query_value<cl_build_status>(ask, older), reply);
    case Kind::device_enqueue:
      return reply(cl_ulong{cl.reported_version >= 200 ? CL_DEVICE_QUEUE_SUPPORTED : 0U} |
                   (cl.reported_version >= 210 ? CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT : 0U));
    default:
      return answer_fixed(cl, row, ask, reply);
  }
}

}  // namespace

void for_each_newer_query(const RouteTable& cl, FunctionRef<void(const NewerQuery& row)> visit) {
  for (const NewerQuery& row : kNewerQueries) {
    const bool rests_on_version = row.kind < Kind::same;
    if (row.since > cl.reported_version && !(rests_on_version && cl.has_more_than_reported)) visit(row);
  }
}

cl_int ask_or_answer(const RouteTable& cl, Fn function, void* object, Ask ask, cl_uint name, Reply reply) {
  cl_int status = ask(name, reply.room, reply.value, reply.size);
  if (status != CL_INVALID_VALUE) return status;
  const MemoryWatch memory;
  for_each_newer_query(cl, [&](const NewerQuery& row) {
    // The driver may know the name, and have refused only the size.
    std::size_t size = 0;
    if (row.name == name && row.function == function && ask(name, 0, nullptr, &size) == CL_INVALID_VALUE)
      status = answer(cl, row, object, ask, reply);
  });
  return memory.has_run_out() ? CL_OUT_OF_HOST_MEMORY : status;
}

}  // namespace clshim_impl::core
