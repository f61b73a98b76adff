// What each fallback asks of the driver. Their results are compared with a real driver's in real/differential_test.cpp.
#include <CL/cl_ext.h>
#include <CL/cl_gl.h>

#include <cmath>

#include "core/fallback/fallbacks.hpp"
#include "kit/base.hpp"
#include "support/sandbox.hpp"

namespace test {
namespace {

struct Driver : Objects {
  explicit Driver(const Config& config, cl_command_queue_properties properties = 0)
      : Driver(install(config), properties) {}

  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  ~Driver() { EXPECT_THAT(fake.take_misuses(), IsEmpty()); }

  Strings commands() const { return fake.take_commands(); }

  // The arguments of the last call of `function`.
  std::vector<std::uint64_t> arguments_of(const std::string& function) const {
    std::vector<std::uint64_t> arguments;
    for (const std::string& call : fake.take_calls()) {
      if (!clshim_impl::starts_with(call, function + ' ')) continue;
      arguments.clear();
      for (const std::string& word : clshim_impl::split(call.substr(function.size() + 1), ' ')) {
        arguments.push_back(std::stoull(word));
      }
    }
    return arguments;
  }

  // The error that a creating call gives.
  template <class Function, class... Args>
  cl_int error_of(Function function, Args... args) const {
    cl_int status = 1;
    const auto* made = function(context, args..., &status);
    EXPECT_EQ(made == nullptr, status != CL_SUCCESS);
    return status;
  }

  Fake fake;
  cl_kernel kernel = clCreateKernel(clCreateProgramWithSource(context, 0, nullptr, nullptr, nullptr), "k", nullptr);

 private:
  Driver(Fake installed, cl_command_queue_properties properties)
      : Objects("", 0, properties), fake(std::move(installed)) {
    commands();
  }
  static Fake install(const Config& config) {
    set_variable("CLSHIM_DRIVERS", "registered");
    return Fake::registered("Driver", config);
  }
};

using testing::_;

TEST(Fallbacks, CreateImageOnAnOldDriver) {
  const Driver cl(Config{{"version", "1.1"}});
  cl_image_desc d = {CL_MEM_OBJECT_IMAGE3D, 5, 6, 7, 0, 20, 120, 0, 0, {nullptr}};
  EXPECT_EQ(cl.error_of(clCreateImage, CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS, &kFormat, &d, nullptr), CL_SUCCESS);
  EXPECT_THAT(cl.arguments_of("clCreateImage3D"), ElementsAre(_, CL_MEM_READ_ONLY, _, 5, 6, 7, 20, 120, 0, _));
  EXPECT_EQ(cl.error_of(clCreateImage, 0U, &kFormat, nullptr, nullptr), CL_INVALID_IMAGE_DESCRIPTOR);
  d.image_type = CL_MEM_OBJECT_IMAGE1D;
  EXPECT_EQ(cl.error_of(clCreateImage, 0U, &kFormat, &d, nullptr), CL_INVALID_OPERATION);
  d.image_type = CL_MEM_OBJECT_IMAGE2D;
  d.buffer = cl.buffer;
  EXPECT_EQ(cl.error_of(clCreateImage, 0U, &kFormat, &d, nullptr), CL_INVALID_OPERATION);
  d.buffer = nullptr;
  d.num_mip_levels = 1;
  EXPECT_EQ(cl.error_of(clCreateImage, 0U, &kFormat, &d, nullptr), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_THAT(cl.commands(), IsEmpty());
}

TEST(Fallbacks, OldCallsOnADriverThatDroppedThem) {
  const Driver cl(Config{
      {"extensions", "cl_khr_gl_sharing"},
      {"null",
       "clCreateImage2D,clCreateImage3D,clCreateCommandQueue,clCreateSampler,clEnqueueTask,clEnqueueMarker,"
       "clEnqueueBarrier,clEnqueueWaitForEvents,clUnloadCompiler,clCreateFromGLTexture2D,clCreateFromGLTexture3D"}});
  cl_event event = nullptr;
  EXPECT_EQ(cl.error_of(clCreateImage3D, 0U, &kFormat, 2U, 2U, 2U, 0U, 0U, nullptr), CL_SUCCESS);
  EXPECT_EQ(cl.error_of(clCreateSampler, cl_bool{CL_FALSE}, cl_uint{CL_ADDRESS_NONE}, cl_uint{CL_FILTER_LINEAR}),
            CL_SUCCESS);
  EXPECT_EQ(cl.error_of(clCreateFromGLTexture2D, 0U, 0x8517U, 0, 1U), CL_SUCCESS);
  EXPECT_EQ(cl.error_of(clCreateFromGLTexture3D, 0U, 0x806FU, 0, 1U), CL_SUCCESS);
  EXPECT_EQ(clEnqueueMarker(cl.queue, &event), CL_SUCCESS);
  EXPECT_EQ(clEnqueueBarrier(cl.queue), CL_SUCCESS);
  EXPECT_EQ(clEnqueueWaitForEvents(cl.queue, 1, &event), CL_SUCCESS);
  EXPECT_EQ(clUnloadCompiler(), CL_SUCCESS);
  EXPECT_THAT(cl.commands(), ElementsAre("clCreateImage", "clCreateSamplerWithProperties", "clCreateFromGLTexture",
                                         "clCreateFromGLTexture", "clEnqueueMarkerWithWaitList",
                                         "clEnqueueBarrierWithWaitList", "clEnqueueBarrierWithWaitList"));

  EXPECT_EQ(clEnqueueTask(cl.queue, cl.kernel, 0, nullptr, nullptr), CL_SUCCESS);
  EXPECT_THAT(cl.arguments_of("clEnqueueNDRangeKernel"), ElementsAre(_, _, 1, 0, Not(0), Not(0), 0, 0, 0));
  EXPECT_EQ(cl.error_of(clCreateCommandQueue, cl.device, 0U), CL_SUCCESS);
  EXPECT_THAT(cl.arguments_of("clCreateCommandQueueWithProperties"), ElementsAre(_, _, 0, _));

  cl_event null_event = nullptr;
  EXPECT_EQ(cl.error_of(clCreateImage3D, 0U, &kFormat, 2U, 2U, 1U, 0U, 0U, nullptr), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(cl.error_of(clCreateCommandQueue, cl.device, cl_ulong{CL_QUEUE_ON_DEVICE}), CL_INVALID_VALUE);
  EXPECT_EQ(cl.error_of(clCreateFromGLTexture2D, 0U, 0x806FU, 0, 1U), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueMarker(cl.queue, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueWaitForEvents(cl.queue, 0, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueWaitForEvents(cl.queue, 1, &null_event), CL_INVALID_EVENT);
  EXPECT_THAT(cl.commands(), IsEmpty());
}

TEST(Fallbacks, GlTexturesGoByTarget) {
  const Driver cl(Config{{"version", "1.1"}, {"extensions", "cl_khr_gl_sharing"}});
  for (const cl_uint target : {0x0DE1U, 0x84F5U, 0x851AU, 0x806FU}) {
    EXPECT_EQ(cl.error_of(clCreateFromGLTexture, 0U, target, 0, 1U), CL_SUCCESS);
  }
  EXPECT_EQ(cl.error_of(clCreateFromGLTexture, 0U, 0x0DE0U, 0, 1U), CL_INVALID_VALUE);
  EXPECT_THAT(cl.commands(), ElementsAre("clCreateFromGLTexture2D", "clCreateFromGLTexture2D",
                                         "clCreateFromGLTexture2D", "clCreateFromGLTexture3D"));
}

TEST(Fallbacks, PropertyListsAreTranslatedOrRefused) {
  const Driver cl(Config{{"version", "1.2"}});
  const auto queue = [&](std::vector<cl_ulong> list) {
    return cl.error_of(clCreateCommandQueueWithProperties, cl.device, list.data());
  };
  const auto sampler = [&](std::vector<cl_ulong> list) {
    return cl.error_of(clCreateSamplerWithProperties, list.data());
  };
  const auto buffer = [&](std::vector<cl_ulong> list) {
    return cl.error_of(clCreateBufferWithProperties, list.data(), 0U, 8U, nullptr);
  };
  EXPECT_EQ(queue({CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0}), CL_SUCCESS);
  EXPECT_THAT(cl.arguments_of("clCreateCommandQueue"), ElementsAre(_, _, CL_QUEUE_PROFILING_ENABLE, _));
  EXPECT_EQ(sampler({0}), CL_SUCCESS);
  EXPECT_THAT(cl.arguments_of("clCreateSampler"), ElementsAre(_, CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, _));
  EXPECT_EQ(buffer({0}), CL_SUCCESS);
  EXPECT_THAT(cl.commands(), ElementsAre("clCreateBuffer"));

  EXPECT_EQ(queue({CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0}),
            CL_INVALID_QUEUE_PROPERTIES);
  EXPECT_EQ(queue({CL_QUEUE_PROPERTIES, 0, CL_QUEUE_PROPERTIES, 0, 0}), CL_INVALID_VALUE);
  EXPECT_EQ(queue({CL_QUEUE_PRIORITY_KHR, CL_QUEUE_PRIORITY_LOW_KHR, 0}), CL_INVALID_VALUE);
  EXPECT_EQ(queue({CL_QUEUE_SIZE, 16, 0}), CL_INVALID_VALUE);
  EXPECT_EQ(sampler({CL_SAMPLER_MIP_FILTER_MODE, CL_FILTER_LINEAR, 0}), CL_INVALID_VALUE);
  EXPECT_EQ(buffer({1, 1, 0}), CL_INVALID_PROPERTY);
  EXPECT_THAT(cl.commands(), IsEmpty());
}

TEST(Fallbacks, KhrExtensionsStandInForCoreCalls) {
  const Driver cl(
      Config{{"version", "2.0"},
             {"null", "clCreateCommandQueueWithProperties"},
             {"extensions",
              "cl_khr_il_program cl_khr_subgroups cl_khr_create_command_queue cl_khr_suggested_local_work_size"}});
  cl_kernel kernel = cl.kernel;
  const auto ask = [&](cl_uint name) {
    return clGetKernelSubGroupInfo(kernel, cl.device, name, 0, nullptr, 0, nullptr, nullptr);
  };
  EXPECT_EQ(cl.error_of(clCreateProgramWithIL, "il", 2U), CL_SUCCESS);
  EXPECT_EQ(cl.error_of(clCreateCommandQueueWithProperties, cl.device, nullptr), CL_SUCCESS);
  EXPECT_EQ(clshim_get_symbols()->clGetKernelSuggestedLocalWorkSize(cl.queue, kernel, 1, nullptr, nullptr, nullptr),
            CL_SUCCESS);
  EXPECT_EQ(ask(CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE), CL_SUCCESS);
  EXPECT_EQ(ask(CL_KERNEL_MAX_NUM_SUB_GROUPS), CL_INVALID_VALUE);
  EXPECT_THAT(cl.commands(), ElementsAre("KHR", "KHR", "KHR", "clGetKernelSubGroupInfoKHR"));
}

TEST(Fallbacks, AnExtensionNeedsItsWholeToken) {
  const Driver cl(Config{{"version", "2.0"}, {"extensions", "cl_khr_il_program_2 xcl_khr_il_program"}});
  EXPECT_EQ(cl.error_of(clCreateProgramWithIL, "il", 2U), CL_INVALID_OPERATION);
}

TEST(Fallbacks, SubDevicesOfTheFissionExtensionAreCounted) {
  const Driver cl(Config{{"version", "1.1"}, {"extensions", "cl_ext_device_fission"}});
  cl_device_id part = nullptr;
  ASSERT_EQ(clshim_get_symbols()->clCreateSubDevicesEXT(cl.device, nullptr, 1, &part, nullptr), CL_SUCCESS);
  cl.commands();
  for (cl_device_id device : {cl.device, part}) {
    EXPECT_EQ(clRetainDevice(device) | clReleaseDevice(device), CL_SUCCESS);
  }
  EXPECT_THAT(cl.commands(), ElementsAre("clRetainDeviceEXT", "clReleaseDeviceEXT"));
}

TEST(Fallbacks, NewFlagsAreCheckedAndTranslated) {
  const Driver cl(Config{{"version", "1.0"}});
  const auto map = [&](cl_map_flags flags) {
    cl_int status = 1;
    clEnqueueMapBuffer(cl.queue, cl.buffer, CL_TRUE, flags, 0, 1, 0, nullptr, nullptr, &status);
    return status;
  };
  const auto launch = [&](size_t offset) {
    return clEnqueueNDRangeKernel(cl.queue, cl.kernel, 1, &offset, &offset, nullptr, 0, nullptr, nullptr);
  };
  EXPECT_EQ(cl.error_of(clCreateBuffer, cl_ulong{CL_MEM_WRITE_ONLY | CL_MEM_HOST_READ_ONLY}, 8U, nullptr), CL_SUCCESS);
  EXPECT_THAT(cl.arguments_of("clCreateBuffer"), ElementsAre(_, CL_MEM_WRITE_ONLY, 8, _, _));
  EXPECT_EQ(map(CL_MAP_WRITE_INVALIDATE_REGION), CL_SUCCESS);
  EXPECT_EQ(cl.arguments_of("clEnqueueMapBuffer").at(3), cl_ulong{CL_MAP_WRITE});
  EXPECT_EQ(launch(0), CL_SUCCESS);
  EXPECT_EQ(cl.arguments_of("clEnqueueNDRangeKernel").at(3), 0U);

  EXPECT_EQ(cl.error_of(clCreateBuffer, cl_ulong{CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY}, 8U, nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(map(CL_MAP_WRITE_INVALIDATE_REGION | CL_MAP_READ), CL_INVALID_VALUE);
  EXPECT_EQ(launch(1), CL_INVALID_GLOBAL_OFFSET);
  EXPECT_THAT(cl.commands(), IsEmpty());
}

Strings marker_and_barrier_commands(cl_command_queue_properties properties) {
  const Driver cl({{"version", "1.1"}}, properties);
  cl_event waited = nullptr;
  cl_event event = nullptr;
  clEnqueueMarker(cl.queue, &waited);
  cl.commands();
  Strings all;
  for (const auto enqueue : {clEnqueueMarkerWithWaitList, clEnqueueBarrierWithWaitList}) {
    EXPECT_EQ(enqueue(cl.queue, 1, &waited, &event), CL_SUCCESS);
    all.push_back(clshim_impl::join(cl.commands(), " "));
    EXPECT_EQ(enqueue(cl.queue, 0, nullptr, nullptr), CL_SUCCESS);
    all.push_back(clshim_impl::join(cl.commands(), " "));
  }
  return all;
}

TEST(Fallbacks, MarkersAndBarriersInOrder) {
  EXPECT_THAT(marker_and_barrier_commands(0), ElementsAre("clCreateBuffer clEnqueueCopyBuffer", "clEnqueueMarker",
                                                          "clCreateBuffer clEnqueueCopyBuffer", "clEnqueueBarrier"));
}

TEST(Fallbacks, AMarkerOutOfOrderHoldsNothingBack) {
  EXPECT_THAT(marker_and_barrier_commands(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
              ElementsAre("clCreateBuffer clEnqueueCopyBuffer", "clEnqueueMarker",
                          "clCreateBuffer clEnqueueCopyBuffer clEnqueueWaitForEvents", "clEnqueueBarrier"));
}

TEST(Fallbacks, FillingAGibibyteWritesOneSmallBlockAndLeaksNothing) {
  const Driver cl(Config{{"version", "1.1"}});
  cl_mem image = clCreateImage2D(cl.context, 0, &kFormat, 16384, 16384, 0, nullptr, nullptr);
  const float colour[4] = {};
  const size_t origin[] = {0, 0, 0};
  const size_t region[] = {16384, 16384, 1};
  const int before = cl.fake.live_objects();
  cl.commands();
  EXPECT_EQ(clEnqueueFillBuffer(cl.queue, cl.buffer, colour, 16, 0, size_t{1} << 30, 0, nullptr, nullptr), CL_SUCCESS);
  EXPECT_EQ(clEnqueueFillImage(cl.queue, image, colour, origin, region, 0, nullptr, nullptr), CL_SUCCESS);
  std::map<std::string, std::uint64_t> counts;
  for (const std::string& call : cl.fake.take_calls()) {
    const Strings words = clshim_impl::split(call, ' ');
    ++counts[words[0]];
    if (words[0] == "clEnqueueWriteBuffer") counts["written"] += std::stoull(words[5]);
  }
  EXPECT_EQ(counts["written"], 64U << 10);
  EXPECT_EQ(counts["clEnqueueWriteImage"], 1U);
  EXPECT_EQ(counts["clCreateBuffer"], 0U);
  EXPECT_EQ(cl.fake.live_objects(), before);
  EXPECT_EQ(counts["clWaitForEvents"] + counts["clFinish"], 0U);
}

TEST(Fallbacks, PendingFillsShareOneBudgetAndGiveItBack) {
  const Driver cl(Config{{"version", "1.1"}, {"fragile", "1"}});
  const auto staged_by = [&](cl_uint fills) {
    for (cl_uint pattern = 0; pattern < fills; ++pattern) {
      EXPECT_EQ(clEnqueueFillBuffer(cl.queue, cl.buffer, &pattern, 4, 0, 4 << 20, 0, nullptr, nullptr), CL_SUCCESS);
    }
    std::uint64_t bytes = 0;
    for (const std::string& call : cl.fake.take_calls()) {
      if (clshim_impl::starts_with(call, "clEnqueueWriteBuffer "))
        bytes += std::stoull(clshim_impl::split(call, ' ')[5]);
    }
    return bytes;
  };
  const int before = cl.fake.live_objects();
  EXPECT_EQ(staged_by(300), (16U << 20) + 44 * 128);
  EXPECT_EQ(clFinish(cl.queue), CL_SUCCESS);
  EXPECT_EQ(cl.fake.live_objects(), before);
  EXPECT_EQ(staged_by(1), 64U << 10);
}

TEST(Fallbacks, TheFakeSeesLeaksEarlyReleasesAndWrongHandles) {
  const Driver cl(Config{});
  const int before = cl.fake.live_objects();
  cl_event event = clCreateUserEvent(cl.context, nullptr);
  EXPECT_EQ(clRetainEvent(event) | clReleaseEvent(event), CL_SUCCESS);
  EXPECT_EQ(cl.fake.live_objects(), before + 1);
  EXPECT_EQ(clReleaseEvent(event), CL_SUCCESS);
  EXPECT_EQ(cl.fake.live_objects(), before);
  EXPECT_EQ(clWaitForEvents(1, &event), CL_INVALID_EVENT);
  EXPECT_EQ(clRetainKernel(reinterpret_cast<cl_kernel>(cl.buffer)), CL_INVALID_KERNEL);
  EXPECT_THAT(cl.fake.take_misuses(),
              ElementsAre("clWaitForEvents got a released handle", "clRetainKernel got a handle of another type"));
}

class References : public testing::TestWithParam<cl_command_queue_properties> {};
INSTANTIATE_TEST_SUITE_P(Queue, References, testing::Values(0, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));

TEST_P(References, EveryFallbackLeavesOnlyTheCallersEventAlive) {
  const Driver cl({{"version", "1.0"}, {"fragile", "1"}}, GetParam());
  cl_mem image = clCreateImage2D(cl.context, 0, &kFormat, 16384, 16384, 0, nullptr, nullptr);
  cl_mem other = clCreateBuffer(cl.context, 0, 4096, nullptr, nullptr);
  cl_event waited = nullptr;
  clEnqueueMarker(cl.queue, &waited);
  const size_t zero[] = {0, 0, 0};
  const size_t rows[] = {2, 100, 1};
  const size_t area[] = {2000, 2000, 1};
  char host[512] = {};
  const std::function<cl_int(cl_event*)> calls[] = {
      [&](cl_event* e) { return clEnqueueMarkerWithWaitList(cl.queue, 1, &waited, e); },
      [&](cl_event* e) { return clEnqueueMarkerWithWaitList(cl.queue, 0, nullptr, e); },
      [&](cl_event* e) { return clEnqueueBarrierWithWaitList(cl.queue, 1, &waited, e); },
      [&](cl_event* e) { return clEnqueueBarrierWithWaitList(cl.queue, 0, nullptr, e); },
      [&](cl_event* e) { return clEnqueueMigrateMemObjects(cl.queue, 1, &cl.buffer, 0, 1, &waited, e); },
      [&](cl_event* e) { return clEnqueueFillBuffer(cl.queue, cl.buffer, host, 4, 0, 20 << 20, 1, &waited, e); },
      [&](cl_event* e) { return clEnqueueFillImage(cl.queue, image, host, zero, area, 1, &waited, e); },
      [&](cl_event* e) {
        return clEnqueueReadBufferRect(cl.queue, cl.buffer, CL_TRUE, zero, zero, rows, 4, 0, 0, 0, host, 1, &waited, e);
      },
      [&](cl_event* e) {
        return clEnqueueCopyBufferRect(cl.queue, cl.buffer, other, zero, zero, rows, 4, 0, 0, 0, 1, &waited, e);
      }};
  const int before = cl.fake.live_objects();
  for (const auto& call : calls) {
    SCOPED_TRACE(&call - calls);
    cl_event event = nullptr;
    ASSERT_EQ(call(nullptr) | call(&event) | clFinish(cl.queue), CL_SUCCESS);
    EXPECT_EQ(cl.fake.live_objects(), before + 1);
    EXPECT_EQ(clReleaseEvent(event), CL_SUCCESS);
    EXPECT_EQ(cl.fake.live_objects(), before);
  }
}

TEST_P(References, NothingOfAFallbackOutlivesItsCommands) {
  const Driver cl({{"version", "1.1"}, {"fragile", "1"}}, GetParam());
  const int before = cl.fake.live_objects();
  const int pattern = 0;
  cl_event event = nullptr;
  ASSERT_EQ(clEnqueueFillBuffer(cl.queue, cl.buffer, &pattern, 4, 0, 1 << 20, 0, nullptr, &event), CL_SUCCESS);
  ASSERT_EQ(clWaitForEvents(1, &event) | clReleaseEvent(event), CL_SUCCESS);
  EXPECT_EQ(cl.fake.live_objects(), before);
}

TEST_P(References, WithoutCallbacksNothingOfAFallbackOutlivesTheContext) {
  const Driver cl({{"version", "1.0"}, {"fragile", "1"}}, GetParam());
  const int before = cl.fake.live_objects();
  const int pattern = 0;
  cl_event event = nullptr;
  ASSERT_EQ(clEnqueueFillBuffer(cl.queue, cl.buffer, &pattern, 4, 0, 16, 0, nullptr, &event), CL_SUCCESS);
  ASSERT_EQ(clWaitForEvents(1, &event) | clReleaseEvent(event) | clRetainContext(cl.context), CL_SUCCESS);
  EXPECT_EQ(clReleaseContext(cl.context), CL_SUCCESS);
  EXPECT_EQ(cl.fake.live_objects(), before);
}

TEST_P(References, ATransferOfRowsThatFailsPartwayWaitsForThoseThatUseTheHostsMemory) {
  const Driver cl({{"version", "1.0"}, {"fault", "error"}, {"at", "clEnqueueReadBuffer"}, {"from_call", "6"}},
                  GetParam());
  const size_t zero[] = {0, 0, 0};
  const size_t rows[] = {2, 3, 1};
  char host[6] = {};
  const auto read = [&] {
    return clEnqueueReadBufferRect(cl.queue, cl.buffer, CL_FALSE, zero, zero, rows, 4, 0, 0, 0, host, 0, nullptr,
                                   nullptr);
  };
  EXPECT_EQ(read(), CL_SUCCESS);
  EXPECT_THAT(cl.commands(), Not(Contains("clWaitForEvents")));
  EXPECT_EQ(read(), CL_OUT_OF_RESOURCES);
  EXPECT_THAT(cl.commands(), Contains("clWaitForEvents").Times(2));
}

TEST_P(References, RowsFormNoLongChainOfEvents) {
  const Driver cl({{"version", "1.0"}}, GetParam());
  const size_t zero[] = {0, 0, 0};
  const size_t rows[] = {1, 1000, 1};
  const std::vector<char> host(1000);
  cl_event done = nullptr;
  ASSERT_EQ(clEnqueueWriteBufferRect(cl.queue, cl.buffer, CL_FALSE, zero, zero, rows, 2, 0, 0, 0, host.data(), 0,
                                     nullptr, &done),
            CL_SUCCESS);
  EXPECT_EQ(reinterpret_cast<int (*)()>(cl.fake.symbol("fake_longest_chain"))(), GetParam() == 0 ? 1 : 11);
}

TEST(Fallbacks, ContiguousRowsBecomeOneCommand) {
  const Driver cl(Config{{"version", "1.0"}});
  const size_t origin[] = {0, 0, 0};
  const size_t region[] = {8, 4, 2};
  char host[256] = {};
  const auto write = [&](size_t slice_pitch) {
    EXPECT_EQ(clEnqueueWriteBufferRect(cl.queue, cl.buffer, CL_FALSE, origin, origin, region, 0, slice_pitch, 0, 0,
                                       host, 0, nullptr, nullptr),
              CL_SUCCESS);
    return cl.commands().size();
  };
  EXPECT_EQ(write(0), 1U);
  EXPECT_EQ(write(64), 2U);
}

TEST(Fallbacks, PixelsArePackedAsTheSpecificationSays) {
  const auto pack = [](cl_channel_order order, cl_channel_type type, const void* colour, size_t size = 4) {
    const clshim_impl::core::Pixel pixel = clshim_impl::core::pack_pixel({order, type}, colour, size);
    return std::vector(pixel.bytes, pixel.bytes + pixel.size);
  };
  const float colour[] = {1.5F, 0.5F, -0.25F, std::numeric_limits<float>::quiet_NaN()};
  const cl_int integers[] = {300, -300, 5, -1};
  EXPECT_THAT(pack(CL_RGBA, CL_UNORM_INT8, colour), ElementsAre(255, 128, 0, 0));
  EXPECT_THAT(pack(CL_BGRA, CL_SNORM_INT8, colour), ElementsAre(0xe0, 64, 127, 0));
  EXPECT_THAT(pack(CL_ARGB, CL_SIGNED_INT8, integers), ElementsAre(0xff, 127, 0x80, 5));
  EXPECT_THAT(pack(CL_RA, CL_UNSIGNED_INT16, integers), ElementsAre(44, 1, 255, 255));
  EXPECT_THAT(pack(CL_RG, CL_HALF_FLOAT, colour), ElementsAre(0x00, 0x3e, 0x00, 0x38));
  EXPECT_THAT(pack(CL_RGB, CL_UNORM_SHORT_565, colour, 2), ElementsAre(0x00, 0xfc));
  EXPECT_THAT(pack(CL_RGB, CL_UNORM_SHORT_555, colour, 2), ElementsAre(0x00, 0x7e));
  EXPECT_THAT(pack(CL_RGB, CL_UNORM_INT_101010, colour), ElementsAre(0x00, 0x00, 0xf8, 0x3f));
  EXPECT_THAT(pack(CL_RGBA, CL_UNORM_INT_101010_2, colour), ElementsAre(0x00, 0x00, 0xe0, 0xff));
  EXPECT_THAT(pack(CL_sRGBA, CL_UNORM_INT8, colour), ElementsAre(255, 188, 0, 0));
  EXPECT_THAT(pack(CL_sBGRA, CL_UNORM_INT8, std::array{0.002F, 0.2F, 1.0F, 0.2F}.data()), ElementsAre(255, 124, 7, 51));
  EXPECT_THAT(pack(CL_RGB, CL_SIGNED_INT8, integers, 3), ElementsAre(127, 0x80, 5));
  EXPECT_THAT(pack(CL_RGx, CL_UNORM_INT8, colour), ElementsAre(255, 128, 0, 0));
  EXPECT_THAT(pack(CL_Rx, CL_UNORM_INT8, colour, 1), ElementsAre(255));
  EXPECT_THAT(pack(CL_DEPTH, CL_UNORM_INT16, colour, 2), ElementsAre(255, 255));
  EXPECT_THAT(pack(CL_RGBA, CL_UNORM_INT8, colour, 8), IsEmpty());
  EXPECT_THAT(pack(0x4076, CL_UNORM_INT8, colour), IsEmpty());
}

TEST(Fallbacks, RoundingAndTheCurveOfSrgbAgreeWithLibm) {
  for (int step = -4096; step <= 4096; ++step) {
    const float value = static_cast<float>(step) / 4096;
    const float colour[] = {value, value, value, value};
    const float encoded = value < 0.0031308F ? 12.92F * value : 1.055F * std::pow(value, 1 / 2.4F) - 0.055F;
    const volatile float scaled[] = {std::max(encoded, 0.0F) * 255, value * 127};
    const auto pixel_of = [&](cl_image_format format) {
      return clshim_impl::core::pack_pixel(format, colour, 4).bytes[0];
    };
    ASSERT_EQ(pixel_of({CL_sRGBA, CL_UNORM_INT8}), std::lrint(scaled[0])) << value;
    ASSERT_EQ(static_cast<signed char>(pixel_of({CL_RGBA, CL_SNORM_INT8})), std::lrint(scaled[1])) << value;
  }
  const float tie[] = {2.5F / 255};
  EXPECT_EQ(clshim_impl::core::pack_pixel({CL_R, CL_UNORM_INT8}, tie, 1).bytes[0], 2);
}

TEST_ON_EACH_ROUTE(Lookups);

TEST_P(Lookups, EachPlatformAnswersForItself) {
  Fake::registered("Old", {{"version", "1.1"}, {"suffix", "OLD"}});
  const Fake modern = Fake::registered("New", {{"suffix", "NEW"}});
  const Objects old_cl("Old");
  const Objects new_cl("New");
  EXPECT_NE(clGetExtensionFunctionAddressForPlatform(old_cl.platform, "clOwnExtensionOLD"), nullptr);
  EXPECT_EQ(clGetExtensionFunctionAddressForPlatform(old_cl.platform, "clOwnExtensionNEW"), nullptr);
  EXPECT_EQ(clGetExtensionFunctionAddress("clOwnExtensionNEW"),
            clGetExtensionFunctionAddressForPlatform(new_cl.platform, "clOwnExtensionNEW"));
  EXPECT_NE(clGetExtensionFunctionAddress("clOwnExtensionNEW"), nullptr);
  EXPECT_EQ(clGetExtensionFunctionAddress(nullptr), nullptr);

  // A loader's own entry for this would jump past the end of the old driver's table.
  EXPECT_EQ(clGetExtensionFunctionAddressForPlatform(old_cl.platform, "clCreateFromEGLImageKHR"), nullptr);
  const auto retain = reinterpret_cast<decltype(&clRetainDevice)>(clGetExtensionFunctionAddress("clRetainDeviceEXT"));
  EXPECT_EQ(retain(old_cl.device), CL_INVALID_OPERATION);

  const auto create = reinterpret_cast<decltype(&clCreateProgramWithIL)>(
      clGetExtensionFunctionAddressForPlatform(new_cl.platform, "clCreateProgramWithILKHR"));
  ASSERT_NE(create, nullptr);
  modern.take_calls();
  create(new_cl.context, "il", 2, nullptr);
  EXPECT_THAT(modern.take_commands(), ElementsAre("clCreateProgramWithIL"));
}

}  // namespace
}  // namespace test
