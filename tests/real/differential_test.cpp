// Fallbacks against the driver's own functions, on the same objects. `native` is the system's library, opened beside
// clshim; the cl* names are clshim's, held to an old version.
#include <cmath>
#include <random>
#include <thread>

#include "core/functions.hpp"
#include "kit/base.hpp"
#include "real/real.hpp"

namespace test {
namespace {

constexpr int kEnoughOnAnyMachineMs = 300'000;

using Bytes = std::vector<unsigned char>;
using Extent = std::array<size_t, 3>;
using Table = const clshim_symbols&;

// Enqueues one command behind a wait list.
using Command = std::function<cl_int(Table cl, cl_mem target, cl_uint count, const cl_event* list, cl_event* event)>;

class Differential : public testing::TestWithParam<std::tuple<const char*, bool, RealDriver>> {
 protected:
  void SetUp() override {
    register_driver_under_test(std::get<2>(GetParam()));
    set_variable("CLSHIM_MAX_VERSION", std::get<0>(GetParam()));
    const Objects objects("", 0, is_out_of_order() ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
    device = objects.device;
    context = objects.context;
    queue = objects.queue;
    void* library = open_library("libOpenCL.so.1");
    for (const auto& function : clshim_impl::kFunctions) {
      set(native, function.id, clshim_impl::os::library_symbol(library, function.name()));
    }
  }

  static bool is_out_of_order() { return std::get<1>(GetParam()); }

  // Proof that the comparison is not of the driver with itself.
  void expect_emulated_below(const std::string& version, const char* function) const {
    ASSERT_EQ(is_emulated(function), std::get<0>(GetParam()) < version) << function;
  }
  bool is_emulated(const char* function) const {
    return clshim_query_support(device, function, nullptr) > CLSHIM_SUPPORT_NATIVE;
  }
  static bool is_on(const char* name) {
    return clshim_impl::query_text(clGetPlatformInfo, nullptr, CL_PLATFORM_NAME) == name;
  }
  static bool is_pocl() { return is_on(kPocl); }

  size_t below(size_t limit) { return random() % limit; }
  Bytes noise(size_t size) {
    Bytes bytes(size);
    for (auto& byte : bytes) byte = static_cast<unsigned char>(random());
    return bytes;
  }
  cl_mem buffer_of(Bytes bytes) const {
    return native.clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes.size(), bytes.data(), nullptr);
  }
  cl_event user_event() const { return native.clCreateUserEvent(context, nullptr); }
  cl_int status_of(cl_event event) const {
    return clshim_impl::query_value<cl_int>(native.clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
  }

  Bytes take(cl_mem buffer, size_t size) const {
    Bytes bytes(size);
    EXPECT_EQ(native.clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, bytes.data(), 0, nullptr, nullptr),
              CL_SUCCESS);
    native.clReleaseMemObject(buffer);
    return bytes;
  }

  // Behind up to two user events that are set only after the call returns: a call that blocked would never end.
  cl_int run_gated(Table cl, cl_mem target, const Command& command, bool may_block = false) {
    std::vector<cl_event> gates(may_block ? 0 : below(3));
    for (cl_event& gate : gates) gate = user_event();
    cl_event done = nullptr;
    const cl_int status =
        command(cl, target, static_cast<cl_uint>(gates.size()), gates.empty() ? nullptr : gates.data(), &done);
    for (cl_event gate : gates) {
      EXPECT_TRUE(status != CL_SUCCESS || status_of(done) > CL_COMPLETE);
      native.clSetUserEventStatus(gate, CL_COMPLETE);
    }
    // Only the event is waited for, so it must cover the whole command.
    if (status == CL_SUCCESS) {
      EXPECT_EQ(native.clWaitForEvents(1, &done), CL_SUCCESS);
      native.clReleaseEvent(done);
    }
    return status;
  }

  void expect_same_buffer(size_t size, const Command& command) {
    const Bytes before = noise(size);
    cl_mem theirs = buffer_of(before);
    cl_mem ours = buffer_of(before);
    ASSERT_EQ(run_gated(native, theirs, command), CL_SUCCESS);
    ASSERT_EQ(run_gated(shim(), ours, command), CL_SUCCESS);
    ASSERT_TRUE(take(ours, size) == take(theirs, size));
  }

  // One side of a rectangular transfer.
  struct Side {
    Extent origin;
    size_t row_pitch;
    size_t slice_pitch;
    size_t size;
  };
  Side side_for(const Extent& region) {
    const size_t row = region[0] + below(2) * below(9);
    const size_t slice = row * (region[1] + below(2) * below(3));
    const Extent origin = {below(5), below(3), below(2)};
    const size_t size = origin[0] + origin[1] * row + (origin[2] + region[2]) * slice;
    return {origin, row == region[0] && below(2) == 0 ? 0 : row, slice == row * region[1] && below(2) == 0 ? 0 : slice,
            size};
  }

  // Whether a later command that depends on nothing ends within a short while.
  bool later_command_ends(cl_event& later, int patience_ms) {
    cl_mem spare = buffer_of(Bytes(8));
    native.clEnqueueCopyBuffer(queue, spare, spare, 0, 4, 4, 0, nullptr, &later);
    native.clFlush(queue);
    for (int waited = 0; waited < patience_ms && status_of(later) != CL_COMPLETE; ++waited) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return status_of(later) == CL_COMPLETE;
  }

  static Table shim() { return *clshim_get_symbols(); }

  clshim_symbols native{};
  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
  std::mt19937 random{1};
};

std::string case_name(const testing::TestParamInfo<Differential::ParamType>& named) {
  return std::string(std::get<2>(named.param).name) + "Version1" + std::get<0>(named.param)[2] +
         (std::get<1>(named.param) ? "OutOfOrder" : "InOrder");
}
const auto kVersions = testing::Values("1.0", "1.1", "1.2");
INSTANTIATE_TEST_SUITE_P(At, Differential, testing::Combine(kVersions, testing::Bool(), testing::Values(kPoclDriver)),
                         case_name);
// Mesa's drivers have in-order queues only.
INSTANTIATE_TEST_SUITE_P(Mesa, Differential,
                         testing::Combine(kVersions, testing::Values(false), testing::Values(kRusticl, kClover)),
                         case_name);

TEST_P(Differential, FillBuffer) {
  expect_emulated_below("1.2", "clEnqueueFillBuffer");
  for (int round = 0; round < 100; ++round) {
    const Bytes pattern = noise(size_t{1} << below(8));
    const size_t offset = below(40) * pattern.size();
    const size_t size = (1 + below(300)) * pattern.size() + (round == 0 ? size_t{9} << 20 : 0);
    expect_same_buffer(
        offset + size + below(50), [&](Table cl, cl_mem target, cl_uint count, const cl_event* list, cl_event* event) {
          Bytes lent = pattern;  // the caller may reuse it on return
          const cl_int status =
              cl.clEnqueueFillBuffer(queue, target, lent.data(), lent.size(), offset, size, count, list, event);
          std::fill(lent.begin(), lent.end(), 0);
          return status;
        });
  }
}

TEST_P(Differential, Rects) {
  expect_emulated_below("1.1", "clEnqueueCopyBufferRect");
  for (int round = 0; round < 100; ++round) {
    const Extent region = {1 + below(20), 1 + below(6), 1 + below(3)};
    const Side a = side_for(region);
    const Side b = side_for(region);
    const Bytes data = noise(b.size);
    cl_mem source = buffer_of(data);
    expect_same_buffer(a.size, [&](Table cl, cl_mem target, cl_uint count, const cl_event* list, cl_event* event) {
      return cl.clEnqueueWriteBufferRect(queue, target, CL_FALSE, a.origin.data(), b.origin.data(), region.data(),
                                         a.row_pitch, a.slice_pitch, b.row_pitch, b.slice_pitch, data.data(), count,
                                         list, event);
    });
    expect_same_buffer(a.size, [&](Table cl, cl_mem target, cl_uint count, const cl_event* list, cl_event* event) {
      return cl.clEnqueueCopyBufferRect(queue, source, target, b.origin.data(), a.origin.data(), region.data(),
                                        b.row_pitch, b.slice_pitch, a.row_pitch, a.slice_pitch, count, list, event);
    });
    const auto read = [&](Table cl, cl_bool blocking) {
      Bytes host(a.size);
      const Command command = [&](Table /*cl*/, cl_mem from, cl_uint count, const cl_event* list, cl_event* event) {
        return cl.clEnqueueReadBufferRect(queue, from, blocking, b.origin.data(), a.origin.data(), region.data(),
                                          b.row_pitch, b.slice_pitch, a.row_pitch, a.slice_pitch, host.data(), count,
                                          list, event);
      };
      EXPECT_EQ(blocking != CL_FALSE ? command(cl, source, 0, nullptr, nullptr) : run_gated(cl, source, command),
                CL_SUCCESS);
      return host;
    };
    ASSERT_EQ(read(shim(), round % 2 == 0 ? CL_TRUE : CL_FALSE), read(native, CL_TRUE));
  }
}

// Drivers round in their own ways: PoCL's fill cuts off, and NVIDIA's uses the specification's leeway for halves and
// near ties. So colours are chosen for which all ways agree.
float just_beyond_a_level(float value, cl_channel_type type) {
  const std::map<cl_channel_type, float> scales = {{CL_UNORM_INT8, 255},
                                                   {CL_UNORM_INT16, 65535},
                                                   {CL_SNORM_INT8, 127},
                                                   {CL_SNORM_INT16, 32767},
                                                   {CL_HALF_FLOAT, 1024}};
  if (scales.count(type) == 0) return value;
  return (std::trunc(value * scales.at(type)) + (type == CL_HALF_FLOAT ? 0 : std::copysign(0.25F, value))) /
         scales.at(type);
}

TEST_P(Differential, FillImage) {
  expect_emulated_below("1.2", "clEnqueueFillImage");
  const auto formats_of = [&](cl_mem_object_type kind) {
    std::vector<cl_image_format> formats(512);
    cl_uint count = 0;
    native.clGetSupportedImageFormats(context, CL_MEM_READ_ONLY, kind, 512, formats.data(), &count);
    formats.resize(count);
    return formats;
  };
  const std::vector<cl_image_format> formats = formats_of(CL_MEM_OBJECT_IMAGE2D);
  const std::vector<cl_image_format> deep_formats = formats_of(CL_MEM_OBJECT_IMAGE3D);
  ASSERT_GE(formats.size(), 10U);
  for (size_t round = 0; round < formats.size() * 4; ++round) {
    const cl_image_format format = formats[round % formats.size()];
    const bool can_be_deep = std::any_of(deep_formats.begin(), deep_formats.end(), [&](const cl_image_format& other) {
      return std::memcmp(&other, &format, sizeof format) == 0;
    });
    const cl_channel_type type = format.image_channel_data_type;
    if (type == CL_UNORM_INT_101010_2 && is_on("Clover")) continue;  // its bits are not where the specification says
    SCOPED_TRACE(testing::Message() << std::hex << "order " << format.image_channel_order << ", type " << type);
    const bool is_flat = round == 0 || !can_be_deep || below(2) == 0;
    const Extent extent =
        round == 0 ? Extent{2100, 2100, 1} : Extent{1 + below(30), 1 + below(30), is_flat ? 1 : 2 + below(4)};
    Extent origin{};
    Extent region = extent;
    for (size_t axis = 0; axis < 3 && round > 0; ++axis) {
      origin[axis] = below(extent[axis]);
      region[axis] = 1 + below(extent[axis] - origin[axis]);
    }
    cl_uint colour[4];
    for (cl_uint& component : colour) {
      float real = std::uniform_real_distribution<float>(-1.25F, 1.25F)(random);
      real = just_beyond_a_level(real, type);
      if (format.image_channel_order >= CL_sRGB && format.image_channel_order <= CL_sBGRA) {
        real = std::array{0.0F, 0.2F, 0.6038F, 1.0F}[below(4)];  // near a level both as sRGB and as alpha
      }
      if (!is_pocl()) real = std::max(real, -1.0F);  // below, NVIDIA stores the other of the two codes that mean -1
      std::memcpy(&component, &real, sizeof real);
      if (type >= CL_SIGNED_INT8 && type <= CL_UNSIGNED_INT32) {
        component = static_cast<cl_uint>(static_cast<cl_int>(random()) >> below(32));
      }
    }

    const auto filled = [&](Table cl) {
      const cl_mem_object_type kind = is_flat ? CL_MEM_OBJECT_IMAGE2D : CL_MEM_OBJECT_IMAGE3D;
      const cl_image_desc description = {kind, extent[0], extent[1], extent[2], 0, 0, 0, 0, 0, {nullptr}};
      Bytes pixels(extent[0] * extent[1] * extent[2] * 16, 0x11);
      cl_mem image = cl.clCreateImage(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR | CL_MEM_HOST_READ_ONLY, &format,
                                      &description, pixels.data(), nullptr);
      const Command fill = [&](Table /*cl*/, cl_mem target, cl_uint count, const cl_event* list, cl_event* event) {
        return cl.clEnqueueFillImage(queue, target, colour, origin.data(), region.data(), count, list, event);
      };
      // NVIDIA's own fill waits for its wait list before it returns.
      EXPECT_EQ(run_gated(cl, image, fill, &cl == &native || !is_emulated("clEnqueueFillImage")), CL_SUCCESS);
      EXPECT_EQ(native.clEnqueueReadImage(queue, image, CL_TRUE, Extent().data(), extent.data(), 0, 0, pixels.data(), 0,
                                          nullptr, nullptr),
                CL_SUCCESS);
      native.clReleaseMemObject(image);
      // The top bit of this format is undefined.
      for (size_t at = 1; type == CL_UNORM_SHORT_555 && at < pixels.size(); at += 2) pixels[at] &= 0x7F;
      return pixels;
    };
    const Bytes theirs = filled(native);
    const Bytes ours = filled(shim());
    const auto [mine, other] = std::mismatch(ours.begin(), ours.end(), theirs.begin());
    EXPECT_TRUE(mine == ours.end()) << "byte " << mine - ours.begin() << " is " << +*mine << ", not " << +*other;
  }
}

TEST_P(Differential, MarkersBarriersAndMigrationKeepTheirOrder) {
  expect_emulated_below("1.2", "clEnqueueBarrierWithWaitList");
  cl_mem buffer = buffer_of(Bytes(8));
  const Command commands[] = {[&](Table cl, cl_mem, cl_uint n, const cl_event* list, cl_event* event) {
                                return cl.clEnqueueMarkerWithWaitList(queue, n, list, event);
                              },
                              [&](Table cl, cl_mem, cl_uint n, const cl_event* list, cl_event* event) {
                                return cl.clEnqueueBarrierWithWaitList(queue, n, list, event);
                              },
                              [&](Table cl, cl_mem, cl_uint n, const cl_event* list, cl_event* event) {
                                return cl.clEnqueueMigrateMemObjects(queue, 1, &buffer, CL_MIGRATE_MEM_OBJECT_HOST, n,
                                                                     list, event);
                              }};
  for (const Command& command : commands) {
    for (int round = 0; round < 10; ++round) ASSERT_EQ(run_gated(shim(), buffer, command), CL_SUCCESS);
    // Whether the command holds back later ones must be as with the driver's own.
    const auto lets_pass = [&](Table cl, int patience_ms) {
      cl_event gate = user_event();
      cl_event own = nullptr;
      cl_event later = nullptr;
      EXPECT_EQ(command(cl, buffer, 1, &gate, below(2) == 0 ? &own : nullptr), CL_SUCCESS);
      const bool passed = later_command_ends(later, patience_ms);
      native.clSetUserEventStatus(gate, CL_COMPLETE);
      EXPECT_EQ(native.clFinish(queue), CL_SUCCESS);
      return passed;
    };
    const bool must_hold = !is_out_of_order() || &command == &commands[1];
    if (must_hold) {
      EXPECT_FALSE(lets_pass(shim(), 50));
    } else if (lets_pass(native, 500)) {
      EXPECT_TRUE(lets_pass(shim(), kEnoughOnAnyMachineMs));
    }
  }
}

TEST_P(Differential, ABarrierWithAListDoesNotWaitForOtherCommands) {
  const auto lets_pass = [&](Table cl, int patience_ms) {
    cl_event unrelated = user_event();
    cl_event listed = user_event();
    cl_event later = nullptr;
    cl_mem spare = buffer_of(Bytes(8));
    native.clEnqueueCopyBuffer(queue, spare, spare, 0, 4, 4, 1, &unrelated, nullptr);
    EXPECT_EQ(cl.clEnqueueBarrierWithWaitList(queue, 1, &listed, nullptr), CL_SUCCESS);
    native.clSetUserEventStatus(listed, CL_COMPLETE);
    const bool passed = later_command_ends(later, patience_ms);
    native.clSetUserEventStatus(unrelated, CL_COMPLETE);
    native.clFinish(queue);
    return passed;
  };
  // A busy machine may delay either, so a short wait can show a pass but never a difference.
  if (lets_pass(native, 200) || lets_pass(shim(), 50)) {
    EXPECT_TRUE(lets_pass(native, kEnoughOnAnyMachineMs));
    EXPECT_TRUE(lets_pass(shim(), kEnoughOnAnyMachineMs));
  }
}

TEST_P(Differential, MapsQueuesAndSamplers) {
  expect_emulated_below("2.0", "clCreateSamplerWithProperties");
  const auto observe = [&](Table cl) {
    const cl_ulong for_queue[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    const cl_ulong for_sampler[] = {CL_SAMPLER_NORMALIZED_COORDS, CL_TRUE, CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR, 0};
    cl_sampler sampler = cl.clCreateSamplerWithProperties(context, for_sampler, nullptr);
    cl_mem buffer = cl.clCreateBufferWithProperties(context, nullptr, CL_MEM_READ_WRITE, 1, nullptr, nullptr);
    void* mapped = cl.clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, 1, 0, nullptr,
                                         nullptr, nullptr);
    *static_cast<char*>(mapped) = 77;
    cl.clEnqueueUnmapMemObject(queue, buffer, mapped, 0, nullptr, nullptr);
    cl.clFinish(queue);
    return std::vector<cl_ulong>{
        clshim_impl::query_value<cl_ulong>(cl.clGetCommandQueueInfo,
                                           cl.clCreateCommandQueueWithProperties(context, device, for_queue, nullptr),
                                           CL_QUEUE_PROPERTIES),
        clshim_impl::query_value<cl_uint>(cl.clGetSamplerInfo, sampler, CL_SAMPLER_FILTER_MODE),
        clshim_impl::query_value<cl_uint>(cl.clGetSamplerInfo, sampler, CL_SAMPLER_NORMALIZED_COORDS),
        take(buffer, 1)[0]};
  };
  EXPECT_THAT(observe(shim()), ElementsAre(CL_QUEUE_PROFILING_ENABLE, CL_FILTER_LINEAR, CL_TRUE, 77));
  if (!is_on("Clover")) {  // which lacks the sampler call
    EXPECT_EQ(observe(shim()), observe(native));
  }
}

TEST_P(Differential, BadArgumentsGetTheSpecifiedCodes) {
  cl_mem buffer = buffer_of(Bytes(64));
  cl_mem foreign = Objects().buffer;
  const cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
  cl_mem image = clCreateImage2D(context, 0, &format, 4, 4, 0, nullptr, nullptr);
  cl_event event = user_event();
  char host[256] = {};
  struct Attempt {
    const char* function;
    std::function<cl_int(Table)> make;
    const char* kills = "";  // the platform whose own function ends the process
  };
  const auto killing = [](const char* platform, Attempt attempt) {
    attempt.kills = platform;
    return attempt;
  };
  const auto fill = [&](cl_mem target, const void* pattern, size_t pattern_size, size_t offset, size_t size,
                        cl_uint count = 0, const cl_event* list = nullptr) {
    return Attempt{"clEnqueueFillBuffer", [=](Table cl) {
                     return cl.clEnqueueFillBuffer(queue, target, pattern, pattern_size, offset, size, count, list,
                                                   nullptr);
                   }};
  };
  const auto paint = [&](cl_mem target, const void* colour, Extent origin, Extent region) {
    return Attempt{"clEnqueueFillImage", [=](Table cl) {
                     return cl.clEnqueueFillImage(queue, target, colour, origin.data(), region.data(), 0, nullptr,
                                                  nullptr);
                   }};
  };
  const auto read = [&](Extent origin, Extent region, size_t row, size_t slice, void* to) {
    return Attempt{"clEnqueueReadBufferRect", [=](Table cl) {
                     return cl.clEnqueueReadBufferRect(queue, buffer, CL_TRUE, origin.data(), Extent().data(),
                                                       region.data(), row, slice, 0, 0, to, 0, nullptr, nullptr);
                   }};
  };
  const auto shift = [&](size_t by, size_t row_pitch = 8) {
    return Attempt{"clEnqueueCopyBufferRect", [=](Table cl) {
                     return cl.clEnqueueCopyBufferRect(queue, buffer, buffer, Extent().data(), Extent{by, 0, 0}.data(),
                                                       Extent{4, 4, 1}.data(), 8, 32, row_pitch, 32, 0, nullptr,
                                                       nullptr);
                   }};
  };
  const auto migrate = [&](cl_uint count, cl_mem object, cl_mem_migration_flags flags) {
    return Attempt{"clEnqueueMigrateMemObjects", [=](Table cl) {
                     return cl.clEnqueueMigrateMemObjects(queue, count, &object, flags, 0, nullptr, nullptr);
                   }};
  };
  const cl_buffer_region start = {0, 64};
  cl_mem part = native.clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &start, nullptr);
  cl_mem twin = native.clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &start, nullptr);
  // Drivers' own functions miss this overlap, or crash on it.
  if (is_emulated("clEnqueueCopyBufferRect")) {
    EXPECT_EQ(shim().clEnqueueCopyBufferRect(queue, part, twin, Extent().data(), Extent{0, 1, 0}.data(),
                                             Extent{4, 2, 1}.data(), 8, 0, 8, 0, 0, nullptr, nullptr),
              CL_MEM_COPY_OVERLAP);
  }
  const std::vector<std::pair<cl_int, Attempt>> cases = {
      {CL_INVALID_VALUE, killing("NVIDIA CUDA", fill(buffer, nullptr, 4, 0, 4))},
      {CL_INVALID_VALUE, fill(buffer, host, 0, 0, 4)},
      {CL_INVALID_VALUE, fill(buffer, host, 3, 0, 6)},
      {CL_INVALID_VALUE, fill(buffer, host, 256, 0, 256)},
      {CL_INVALID_VALUE, fill(buffer, host, 4, 2, 4)},
      {CL_INVALID_VALUE, fill(buffer, host, 4, 0, 6)},
      {CL_INVALID_VALUE, fill(buffer, host, 4, 60, 8)},
      {CL_INVALID_MEM_OBJECT, fill(nullptr, host, 4, 0, 4)},
      {CL_INVALID_CONTEXT, fill(foreign, host, 4, 0, 4)},
      {CL_INVALID_EVENT_WAIT_LIST, fill(buffer, host, 4, 0, 4, 1, nullptr)},
      {CL_INVALID_EVENT_WAIT_LIST, fill(buffer, host, 4, 0, 4, 0, &event)},
      {CL_INVALID_VALUE, paint(image, nullptr, {}, {1, 1, 1})},
      {CL_INVALID_VALUE, paint(image, host, {3, 0, 0}, {2, 1, 1})},
      {CL_INVALID_VALUE, paint(image, host, {}, {1, 1, 2})},
      {CL_INVALID_MEM_OBJECT, killing("rusticl", paint(buffer, host, {}, {1, 1, 1}))},
      {CL_INVALID_VALUE, read({}, {0, 1, 1}, 0, 0, host)},
      {CL_INVALID_VALUE, read({}, {8, 2, 1}, 4, 0, host)},
      {CL_INVALID_VALUE, read({}, {4, 2, 2}, 4, 4, host)},
      {CL_INVALID_VALUE, read({0, 8, 0}, {8, 1, 1}, 0, 0, host)},
      {CL_INVALID_VALUE, read({}, {1, 1, 1}, 0, 0, nullptr)},
      {CL_MEM_COPY_OVERLAP, shift(3)},
      {CL_SUCCESS, shift(4)},
      {CL_INVALID_VALUE, shift(32, 4)},
      {CL_INVALID_VALUE, migrate(0, buffer, 0)},
      {CL_INVALID_VALUE, migrate(1, buffer, 64)},
      {CL_INVALID_CONTEXT, migrate(1, foreign, 0)},
      {CL_INVALID_EVENT_WAIT_LIST,
       {"clEnqueueMarkerWithWaitList",
        [&](Table cl) { return cl.clEnqueueMarkerWithWaitList(queue, 1, nullptr, nullptr); }}},
      {CL_INVALID_EVENT_WAIT_LIST,
       {"clEnqueueBarrierWithWaitList",
        [&](Table cl) { return cl.clEnqueueBarrierWithWaitList(queue, 0, &event, nullptr); }}},
  };
  for (size_t i = 0; i < cases.size(); ++i) {
    const auto& [code, attempt] = cases[i];
    if (!is_emulated(attempt.function) && is_on(attempt.kills)) continue;
    // Only PoCL's own functions give the specified code every time.
    const bool is_specified = is_pocl() || is_emulated(attempt.function);
    EXPECT_EQ(attempt.make(shim()), is_specified ? code : attempt.make(native)) << "case " << i;
    if (is_pocl()) {
      EXPECT_EQ(attempt.make(native), code) << "the driver's own answer to case " << i;
    }
  }
}

TEST_P(Differential, ManyPendingFillsAreRightAfterTheirBudgetIsSpent) {
  constexpr size_t kSide = 512;
  const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
  const Extent origin = {1, 1, 0};
  const Extent region = {kSide - 1, kSide - 1, 1};
  const auto filled = [&](Table cl, bool is_held_back) {
    Bytes pixels(kSide * kSide * 4);
    cl_mem buffer = buffer_of(Bytes(size_t{2} << 20));
    cl_mem image = native.clCreateImage2D(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, &format, kSide, kSide, 0,
                                          pixels.data(), nullptr);
    cl_event gate = user_event();
    cl_event last = gate;
    if (!is_held_back) native.clSetUserEventStatus(gate, CL_COMPLETE);
    for (cl_uint turn = 1; turn <= 20; ++turn) {
      cl_event before = last;
      EXPECT_EQ(cl.clEnqueueFillBuffer(queue, buffer, &turn, 4, 4 * turn, (1 << 20) + 12, 1, &before, &last),
                CL_SUCCESS);
    }
    const cl_uint colour[] = {1, 2, 3, 4};
    EXPECT_EQ(cl.clEnqueueFillImage(queue, image, colour, origin.data(), region.data(), 1, &last, nullptr), CL_SUCCESS);
    if (is_held_back) native.clSetUserEventStatus(gate, CL_COMPLETE);
    EXPECT_EQ(cl.clFinish(queue), CL_SUCCESS);
    native.clEnqueueReadImage(queue, image, CL_TRUE, Extent().data(), Extent{kSide, kSide, 1}.data(), 0, 0,
                              pixels.data(), 0, nullptr, nullptr);
    return std::pair(take(buffer, size_t{2} << 20), pixels);
  };
  EXPECT_TRUE(filled(shim(), is_emulated("clEnqueueFillImage")) == filled(native, false));
}

TEST_P(Differential, ARectOfVeryManyRows) {
  const Extent region = {1, 20'000, 1};
  const Bytes data = noise(region[1]);
  expect_same_buffer(2 * region[1], [&](Table cl, cl_mem target, cl_uint count, const cl_event* list, cl_event* event) {
    return cl.clEnqueueWriteBufferRect(queue, target, CL_FALSE, Extent().data(), Extent().data(), region.data(), 2, 0,
                                       1, 0, data.data(), count, list, event);
  });
}

TEST_P(Differential, AFailedEventInTheWaitListReachesTheCallersEvent) {
  const Bytes data(size_t{5} << 20);
  const Command commands[] = {
      [&](Table cl, cl_mem target, cl_uint n, const cl_event* list, cl_event* event) {
        return cl.clEnqueueFillBuffer(queue, target, data.data(), 4, 0, data.size(), n, list, event);
      },
      [&](Table cl, cl_mem target, cl_uint n, const cl_event* list, cl_event* event) {
        return cl.clEnqueueWriteBufferRect(queue, target, CL_FALSE, Extent().data(), Extent().data(),
                                           Extent{1, 7, 1}.data(), 2, 0, 1, 0, data.data(), n, list, event);
      },
      [&](Table cl, cl_mem, cl_uint n, const cl_event* list, cl_event* event) {
        return cl.clEnqueueMarkerWithWaitList(queue, n, list, event);
      },
      [&](Table cl, cl_mem, cl_uint n, const cl_event* list, cl_event* event) {
        return cl.clEnqueueBarrierWithWaitList(queue, n, list, event);
      }};
  for (const Command& command : commands) {
    const auto outcome = [&](Table cl) {
      queue = native.clCreateCommandQueue(context, device,
                                          is_out_of_order() ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0, nullptr);
      cl_event gate = user_event();
      cl_event done = nullptr;
      EXPECT_EQ(command(cl, buffer_of(data), 1, &gate, &done), CL_SUCCESS);
      native.clFlush(queue);
      native.clSetUserEventStatus(gate, CL_OUT_OF_RESOURCES);
      return native.clWaitForEvents(1, &done);
    };
    EXPECT_EQ(outcome(shim()), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) << "command " << &command - commands;
  }
}

}  // namespace
}  // namespace test
