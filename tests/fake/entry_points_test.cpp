// Every row of the entry-point list, end to end.
#include <CL/cl_icd.h>

#include "core/functions.hpp"
#include "fakes/fake.hpp"
#include "kit/base.hpp"
#include "support/sandbox.hpp"

#ifndef CL_VERSION_3_1
extern "C" std::remove_pointer_t<clshim_impl::Pointer<clshim_impl::Fn::clGetKernelSuggestedLocalWorkSize>>
    clGetKernelSuggestedLocalWorkSize;
#endif

namespace test {
namespace {

using clshim_impl::Fn;
using clshim_impl::kFunctions;
using fake::bits;

constexpr char kAllExtensions[] =
    "cl_khr_gl_sharing cl_ext_device_fission cl_khr_gl_event cl_khr_egl_image cl_khr_egl_event cl_khr_subgroups";

// Distinct, harmless arguments: real handles, small numbers and pointers to zeroed memory.
struct Arguments {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  void* object = nullptr;  // stands for every other kind of handle, which a fake refuses without harm
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
  bool all_ones = false;

  template <class T>
  T make(size_t position) {
    if constexpr (std::is_same_v<T, cl_platform_id>) {
      return platform;
    } else if constexpr (std::is_same_v<T, cl_device_id>) {
      return device;
    } else if constexpr (std::is_same_v<T, cl_context>) {
      return context;
    } else if constexpr (std::is_same_v<T, cl_command_queue>) {
      return queue;
    } else if constexpr (std::is_same_v<T, cl_mem> || std::is_same_v<T, cl_sampler> || std::is_same_v<T, cl_program> ||
                         std::is_same_v<T, cl_kernel> || std::is_same_v<T, cl_event>) {
      return static_cast<T>(object);
    } else if constexpr (std::is_pointer_v<T>) {
      auto& cell = memory[position];
      cell = {};
      if (std::is_same_v<T, const size_t*> && !std::is_same_v<T, const cl_ulong*>) cell = {1, 1, 1};
      if (std::is_same_v<T, const cl_device_id*>) cell[0] = reinterpret_cast<size_t>(device);
      if (std::is_same_v<T, const cl_event*> || std::is_same_v<T, const cl_mem*>) {
        cell[0] = reinterpret_cast<size_t>(object);
      }
      return reinterpret_cast<T>(cell.data());
    } else {
      // The high bits show a 64-bit value that was cut short.
      return static_cast<T>(all_ones ? 1 : (std::uint64_t{0x77} << 40) + 0x1000 * (position + 1));
    }
  }

  alignas(8) std::array<size_t, 32> memory[14] = {};
};

Arguments arguments_for(const Objects& objects) {
  return {objects.platform, objects.device, objects.buffer, objects.context, objects.queue};
}

struct Result {
  std::string call;  // as a fake records it
  std::intptr_t returned = 0;
  std::optional<cl_int> status;  // unless the function has no way to give one
};

template <class R, class... A>
Result call_with(const char* name, R(CL_API_CALL* function)(A...), A... args) {
  Result result{name, fake::kEcho, std::nullopt};
  for (const std::uint64_t value : std::initializer_list<std::uint64_t>{bits(args)...}) {
    result.call += ' ' + std::to_string(value);
  }
  if constexpr (std::is_void_v<R>) {
    function(args...);
  } else {
    result.returned = static_cast<std::intptr_t>(bits(function(args...)));
    if constexpr (std::is_same_v<R, cl_int>) result.status = static_cast<cl_int>(result.returned);
    if constexpr (clshim_impl::takes_errcode<R, A...>()) result.status = *clshim_impl::last_of(args...);
  }
  return result;
}

template <class R, class... A, size_t... Position>
Result call_each(const char* name, R(CL_API_CALL* function)(A...), [[maybe_unused]] Arguments& arguments,
                 std::index_sequence<Position...> /*all*/) {
  return call_with(name, function, arguments.make<A>(Position)...);
}

template <class R, class... A>
Result call(const char* name, R(CL_API_CALL* function)(A...), Arguments& arguments) {
  return call_each(name, function, arguments, std::index_sequence_for<A...>());
}

#define TEST_ROW(name, slot, since, extension, result, arity, parameters) &::name,
constexpr clshim_symbols kDefinitions = {CLSHIM_ENTRY_POINTS(TEST_ROW)};
#undef TEST_ROW

Result call(Fn id, Arguments& arguments, const clshim_symbols& table = kDefinitions) {
  using Caller = Result (*)(Arguments&, const clshim_symbols&);
#define TEST_ROW(name, slot, since, extension, result, arity, parameters) \
  [](Arguments& a, const clshim_symbols& t) { return call(#name, t.name, a); },
  static constexpr Caller kCallers[] = {CLSHIM_ENTRY_POINTS(TEST_ROW)};
#undef TEST_ROW
  return kCallers[index_of(id)](arguments, table);
}

void expect_all_arrive(const Fake& fake, const Strings& answered_by_loader) {
  Arguments arguments = arguments_for(Objects("Echo"));
  fake.echo();
  for (const clshim_symbols* table : {&kDefinitions, clshim_get_symbols()}) {
    for (const auto& function : kFunctions) {
      if (std::count(answered_by_loader.begin(), answered_by_loader.end(), function.name()) != 0) continue;
      fake.take_calls();
      const Result result = call(function.id, arguments, *table);
      EXPECT_THAT(fake.take_calls(), ElementsAre(result.call));
      EXPECT_EQ(result.returned, fake::kEcho) << function.name();
    }
  }
}

TEST(EntryPoints, CoverEveryVersionWithTheKhronosSlots) {
  std::map<std::string, int> counts;
  for (const auto& f : kFunctions) {
    ++counts[f.is_core() ? clshim_impl::version_text(f.since) : std::string(f.extension())];
  }
  EXPECT_EQ(counts["1.0"] + counts["1.1"] + counts["1.2"], 89);
  EXPECT_EQ(counts["2.0"] + counts["2.1"] + counts["2.2"] + counts["3.0"], 25);
  EXPECT_EQ(counts["3.1"], 1);
  EXPECT_EQ(counts["cl_khr_gl_sharing"], 10);

  // Headers before OpenCL 3.1 lack the last slot.
  struct Newer : cl_icd_dispatch {
    void* clGetKernelSuggestedLocalWorkSize;
  };
  const std::conditional_t<sizeof(cl_icd_dispatch) == 149 * sizeof(void*), Newer, cl_icd_dispatch> table{};
#define TEST_ROW(name, slot, since, extension, result, arity, parameters) &table.name,
  const void* const members[] = {CLSHIM_ENTRY_POINTS(TEST_ROW)};
#undef TEST_ROW
  for (const auto& f : kFunctions) {
    EXPECT_EQ(members[index_of(f.id)], reinterpret_cast<void* const*>(&table) + f.slot) << f.name();
  }
}

// From OpenCL 1.2 on, the barrier stands in for the old wait, so that one is tried on a driver without a barrier.
TEST(EntryPoints, ReachTheLibrarysFunctionOfTheirOwnName) {
  expect_all_arrive(Fake::chosen({{"name", "Echo"}, {"version", "3.1"}, {"handles", "opaque"}}),
                    {"clEnqueueWaitForEvents"});
}

TEST(EntryPoints, ReachTheLibraryThroughTheCallLog) {
  capture_log(CLSHIM_LOG_CALLS);
  expect_all_arrive(
      Fake::chosen({{"name", "Echo"}, {"version", "3.1"}, {"handles", "opaque"}}),
      {"clEnqueueWaitForEvents", "clBuildProgram", "clCompileProgram"});  // a failed build is followed by queries
}

class DirectEntryPoints : public testing::TestWithParam<const char*> {};
std::vector<const char*> neighbours() {
  if (is_libclshim()) return {"nothing", "3.1", "1.0", "icd2"};
  return {"nothing", "3.1", "1.0"};  // the core goes through ocl-icd 2.3.1, which does not know ICD 2
}
INSTANTIATE_TEST_SUITE_P(Beside, DirectEntryPoints, testing::ValuesIn(neighbours()));

TEST_P(DirectEntryPoints, ReachTheDriversFunctionOfTheirOwnName) {
  const std::string beside = GetParam();
  set_variable("CLSHIM_DRIVERS", "registered");
  const Fake fake = Fake::registered("Echo", {{"version", "3.1"},
                                              {"type", "gpu"},
                                              {"extensions", kAllExtensions},
                                              {"null", "clEnqueueBarrierWithWaitList"},
                                              {"icd2", beside == "icd2" ? "1" : ""}});
  if (beside != "nothing") {
    Fake::registered("Other", {{"version", beside == "1.0" ? "1.0" : "3.1"}, {"extensions", kAllExtensions}});
  }
  Strings answered_by_loader = {"clGetPlatformIDs", "clUnloadCompiler", "clGetExtensionFunctionAddress",
                                "clEnqueueBarrierWithWaitList"};
  if (!is_libclshim()) {  // ocl-icd refuses a list of properties without a platform, and has no OpenCL 3.1
    answered_by_loader.insert(answered_by_loader.end(), {"clCreateContextFromType", "clGetGLContextInfoKHR",
                                                         "clGetKernelSuggestedLocalWorkSize"});
  }
  expect_all_arrive(fake, answered_by_loader);
}

TEST(EntryPoints, FailCleanlyWithoutALibrary) {
  set_variable("CLSHIM_LIBRARY", path("absent"));
  auto* const junk = reinterpret_cast<void*>(0x10);
  Arguments arguments{static_cast<cl_platform_id>(junk), static_cast<cl_device_id>(junk), junk,
                      static_cast<cl_context>(junk), static_cast<cl_command_queue>(junk)};
  const std::map<Fn, cl_int> own_codes = {{Fn::clGetPlatformIDs, -1001},
                                          {Fn::clUnloadCompiler, CL_SUCCESS},
                                          {Fn::clGetPlatformInfo, CL_INVALID_PLATFORM},
                                          {Fn::clCreateContextFromType, CL_INVALID_PLATFORM},
                                          {Fn::clGetKernelArgInfo, CL_KERNEL_ARG_INFO_NOT_AVAILABLE},
                                          {Fn::clCreateSubDevices, CL_INVALID_VALUE},
                                          {Fn::clCreateProgramWithBuiltInKernels, CL_INVALID_VALUE},
                                          {Fn::clGetPipeInfo, CL_INVALID_MEM_OBJECT}};
  for (const auto& function : kFunctions) {
    EXPECT_NE(get(*clshim_get_symbols(), function.id), nullptr) << function.name();
    const Result result = call(function.id, arguments);
    const cl_int expected = own_codes.count(function.id) != 0 ? own_codes.at(function.id) : CL_INVALID_OPERATION;
    EXPECT_EQ(result.status.value_or(expected), expected) << function.name();
    EXPECT_TRUE(result.returned == 0 || result.returned == expected || function.id == Fn::clSVMFree) << function.name();
  }
  cl_uint count = 7;
  EXPECT_EQ(clGetPlatformIDs(0, nullptr, &count), -1001);
  EXPECT_EQ(count, 0U);
}

TEST(EntryPoints, RefuseNullHandlesBeforeADriverSeesThem) {
  set_variable("CLSHIM_DRIVERS", "registered");
  const Fake fake = Fake::registered("Only", {{"extensions", kAllExtensions}});
  ASSERT_EQ(clshim_get_status(), CLSHIM_STATUS_READY);
  const std::string with_default_platform =
      "clGetPlatformIDs clGetPlatformInfo clGetDeviceIDs clCreateContextFromType clUnloadCompiler "
      "clGetGLContextInfoKHR "
      "clGetExtensionFunctionAddress clGetExtensionFunctionAddressForPlatform";
  const std::map<std::string, cl_int> code_by_first_parameter = {
      {"cl_platform_id", CL_INVALID_PLATFORM},
      {"cl_device_id", CL_INVALID_DEVICE},
      {"cl_context", CL_INVALID_CONTEXT},
      {"cl_command_queue", CL_INVALID_COMMAND_QUEUE},
      {"cl_mem", CL_INVALID_MEM_OBJECT},
      {"cl_sampler", CL_INVALID_SAMPLER},
      {"cl_program", CL_INVALID_PROGRAM},
      {"cl_kernel", CL_INVALID_KERNEL},
      {"cl_event", CL_INVALID_EVENT},
      {"const cl_context_properties*", CL_INVALID_DEVICE},
      {"cl_uint", CL_INVALID_EVENT}};  // the last two take a list of handles
#define TEST_ROW(name, slot, since, extension, result, arity, parameters) #parameters,
  const std::string parameters[] = {CLSHIM_ENTRY_POINTS(TEST_ROW)};
#undef TEST_ROW
  fake.take_calls();
  Arguments arguments;
  for (const auto& function : kFunctions) {
    if (clshim_impl::has_token(with_default_platform, function.name())) continue;
    if (function.id == Fn::clUnloadPlatformCompiler && !is_libclshim()) continue;  // ocl-icd takes its default platform
    const std::string& list = parameters[index_of(function.id)];
    const Result result = call(function.id, arguments);
    if (function.id == Fn::clSVMAlloc) {
      EXPECT_EQ(result.returned, 0);
    } else if (function.id != Fn::clSVMFree) {
      EXPECT_EQ(result.status, code_by_first_parameter.at(list.substr(1, list.find_first_of(",)") - 1)))
          << function.name();
    }
  }
  EXPECT_THAT(fake.take_calls(), IsEmpty());
}

TEST_ON_EACH_ROUTE(ShortTables);

TEST_P(ShortTables, NoEntryPointCrashesOnAnyVersion) {
  std::vector<std::pair<std::string, Fake>> drivers;
  for (const std::string version : {"1.0", "1.1", "1.2", "2.0", "2.1", "2.2", "3.0"}) {
    drivers.emplace_back(version, Fake::registered("plain" + version, {{"version", version}}));
    drivers.emplace_back(
        version, Fake::registered("extended" + version, {{"version", version}, {"extensions", kAllExtensions}}));
  }
  for (const auto& [version, fake] : drivers) {
    const Objects objects(std::filesystem::u8path(fake.icd).stem().string());
    Arguments arguments = arguments_for(objects);
    arguments.all_ones = true;
    for (const auto& function : kFunctions) {
      fake.take_calls();
      const Result result = call(function.id, arguments);
      if (clshim_query_support(objects.device, function.name(), nullptr) == CLSHIM_SUPPORT_UNAVAILABLE) {
        EXPECT_LT(result.status.value_or(-1), 0) << function.name() << " on " << version;
      }
      for (const std::string& name : fake.take_commands()) {
        const auto reached = clshim_impl::find_function(name);
        EXPECT_TRUE(reached && (!function_of(*reached).is_core() ||
                                function_of(*reached).since <= clshim_impl::parse_version(version)))
            << name << " on " << version;
      }
    }
  }
}

TEST_P(ShortTables, NoEntryPointCrashesWhenEveryOtherSlotIsNull) {
  std::string null;
  for (const auto& function : kFunctions) {
    constexpr char kKept[] =
        "clGetPlatformInfo clGetDeviceIDs clGetDeviceInfo clCreateContext clCreateCommandQueue clCreateBuffer";
    if (!clshim_impl::has_token(kKept, function.name())) null += std::string(function.name()) + ',';
  }
  Fake::registered("Hollow", {{"null", null}, {"extensions", kAllExtensions}});
  Fake::registered("Whole");
  const Objects objects("Hollow");
  Arguments arguments = arguments_for(objects);
  arguments.all_ones = true;
  for (const auto& function : kFunctions) call(function.id, arguments);
  EXPECT_EQ(clFinish(objects.queue), CL_INVALID_OPERATION);
  EXPECT_EQ(clFinish(Objects("Whole").queue), CL_SUCCESS);
}

}  // namespace
}  // namespace test
