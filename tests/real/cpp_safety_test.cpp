// The slips that the C++ layer makes harmless, on each real driver.
#include <clshim/clshim.hpp>
#include <future>
#include <thread>

#include "real/real.hpp"

namespace test {
namespace {

using namespace clshim;

class CppSafety : public testing::TestWithParam<RealDriver> {
 protected:
  void SetUp() override {
    register_driver_under_test(GetParam());
    device = pick_device();
    context = Context(device);
    queue = Queue(context, device);
    program = Program::build(context, device,
                             "kernel void weigh(global float* to, global const float* from, float by) {"
                             "  to[get_global_id(0)] = from[get_global_id(0)] * by; }");
    out = floats({0, 0});
  }

  Buffer floats(const std::vector<float>& values) const { return Buffer::copy_of(context, 0, values); }

  std::vector<float> content_of(const Buffer& buffer) const {
    std::vector<float> values(buffer.info<CL_MEM_SIZE>() / sizeof(float));
    queue.read(buffer, values);
    return values;
  }

  // Clover does not.
  bool knows_types() const { return !Kernel(program, "weigh").arg_info<CL_KERNEL_ARG_TYPE_NAME>(2).empty(); }

  using Weigh = TypedKernel<Buffer, Buffer, float>;
  Device device;
  Context context;
  Queue queue;
  Program program;
  Buffer out;
};
INSTANTIATE_TEST_SUITE_P(Drivers, CppSafety, testing::Values(kPoclDriver, kRusticl, kClover),
                         testing::PrintToStringParamName());

template <class Work>
std::string error_of(Work work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

TEST_P(CppSafety, AKernelAndItsCopiesKeepATemporaryUntilItIsReplaced) {
  const Kernel kernel(program, "weigh");
  Kernel(kernel).set_args(out, floats({7, 8}), 1.0F);
  const Buffer unrelated = floats({9, 9});
  queue.run(kernel, {2});
  EXPECT_THAT(content_of(out), ElementsAre(7, 8));

  // A driver may destroy a buffer later, and on a thread of its own.
  const auto watched = [&](std::future<void>& end) {
    Buffer buffer = floats({1});
    std::promise<void> destroyed;
    end = destroyed.get_future();
    buffer.on_destroy([kept = std::move(destroyed)]() mutable { kept.set_value(); });
    return buffer;
  };
  std::future<void> first;
  std::future<void> second;
  {
    const Kernel other(program, "weigh");
    other.set_arg(0, watched(first).get());
    EXPECT_EQ(first.wait_for(std::chrono::milliseconds(50)), std::future_status::timeout);
    other.set_arg(0, watched(second));
    EXPECT_NO_THROW(first.get());
  }
  EXPECT_NO_THROW(second.get());
}

TEST_P(CppSafety, ATypedCallConvertsAndKeepsItsOwnArguments) {
  static_assert(!std::is_invocable_v<Weigh, Buffer, Buffer> && !std::is_invocable_v<Weigh, Buffer, Image, float>);
  static_assert(std::is_invocable_v<TypedKernel<cl_int>, short> && !std::is_invocable_v<TypedKernel<cl_int>, double>);
  const Weigh weigh(program, "weigh");
  const auto doubling = weigh(out, floats({1, 2}), 2);
  const auto halving = weigh(out, floats({6, 8}), 0.5);
  queue.run(doubling, {2});
  EXPECT_THAT(content_of(out), ElementsAre(2, 4));
  queue.run(halving, {2});
  EXPECT_THAT(content_of(out), ElementsAre(3, 4));

  queue.fill_as<float>(out, 1.0);
  queue.fill_as<float>(out, ByteRange(4, 4), 5);
  EXPECT_THAT(content_of(out), ElementsAre(1, 5));
}

TEST_P(CppSafety, AWrongSignatureIsNamed) {
  EXPECT_THAT(error_of([&] { return TypedKernel<Buffer, Buffer>(program, "weigh"); }),
              HasSubstr("2 stated for the kernel \"weigh\", which takes 3 arguments"));
  if (!knows_types()) {
    EXPECT_EQ(error_of([&] { return TypedKernel<Buffer, Buffer, cl_int>(program, "weigh"); }), "no error");
    return;
  }
  EXPECT_THAT(error_of([&] { return TypedKernel<Buffer, Buffer, cl_int>(program, "weigh"); }),
              HasSubstr("int for argument 2 (float by)"));
  EXPECT_THAT(error_of([&] { return TypedKernel<Local, Buffer, float>(program, "weigh"); }),
              HasSubstr("local memory for argument 0"));
}

TEST_P(CppSafety, ErrorsNameTheKernelTheArgumentAndTheSizes) {
  EXPECT_THAT(error_of([&] { return Kernel(program, "wiegh"); }), HasSubstr("\"wiegh\" in a program that has weigh"));
  const Kernel kernel(program, "weigh");
  EXPECT_THAT(error_of([&] { kernel.set_args(out, out, std::array<char, 8>{}); }),
              testing::ContainsRegex(R"(8 bytes for argument 2 \((float )?by\) of the kernel "weigh")"));
  EXPECT_THAT(error_of([&] { queue.run(kernel, {2}); }), HasSubstr("not set: argument 2"));
  kernel.set_arg(2, 1.0F);
  EXPECT_THAT(error_of([&] { queue.run(kernel, {10, 2}, {3, 2}); }), HasSubstr("global size 10 x 2; local size 3 x 2"));
  char room[64];
  EXPECT_THAT(error_of([&] { queue.read(out, room, sizeof room, 4); }),
              HasSubstr("64 bytes at offset 4 of a buffer of 8 bytes"));
  EXPECT_THAT(error_of([&] {
                queue.copy(floats({1, 2, 3}), ByteRange(12), out, 0);
              }),
              HasSubstr("of a buffer of 12 bytes, to offset 0 of a buffer of 8 bytes"));
  EXPECT_THAT(error_of([&] { return Buffer(context, 0, 0); }), HasSubstr("[0 bytes]"));
  EXPECT_THAT(error_of([&] { queue.run(Kernel(), {1}); }), HasSubstr("an empty Kernel"));
}

TEST_P(CppSafety, TypesAreCheckedInAProgramFromTheCacheToo) {
  const char* source = "kernel void tint(global float4* to, float4 by, uint count) { *to = by * count; }";
  for (const bool is_second : {false, true}) {
    bool was_cached = false;
    const Program tint = ProgramCache().build(context, device, source, "", &was_cached);
    EXPECT_EQ(was_cached, is_second);
    const Kernel kernel(tint, "tint");
    EXPECT_EQ(error_of([&] { kernel.set_args(floats({0, 0, 0, 0}), cl_float4{}, 1); }), "no error");
    EXPECT_EQ(error_of([&] { kernel.set_arg(0, Buffer::of<cl_uchar>(context, 0, 16)); }), "no error");
    if (!knows_types()) continue;
    EXPECT_THAT(error_of([&] { kernel.set_arg(1, cl_int4{}); }), HasSubstr("int for argument 1 (float4 by)"));
    EXPECT_THAT(error_of([&] { kernel.set_arg(2, 1.0F); }), HasSubstr("float for argument 2"));
    const Buffer doubles = Buffer::copy_of(context, 0, std::vector<double>(4));
    EXPECT_THAT(error_of([&] { kernel.set_arg(0, doubles); }), HasSubstr("a buffer of double for argument 0"));
    EXPECT_THAT(error_of([&] { kernel.set_arg(0, doubles.sub_buffer(ByteRange(16))); }), HasSubstr("of double"));
    EXPECT_EQ(error_of([&] { kernel.set_arg(0, doubles.get()); }), "no error");
  }
}

TEST_P(CppSafety, TransfersAndFillsCheckTypesAndSizes) {
  const Buffer four = floats({1, 2, 3, 4});
  std::vector<float> values(4);
  std::vector<float> few(3);
  std::vector<double> doubles(2);
  EXPECT_THAT(error_of([&] { queue.read(four, few); }), HasSubstr("12 bytes of host memory for 16 bytes"));
  EXPECT_THAT(error_of([&] { queue.write(out, values); }), HasSubstr("16 bytes of host memory for 8 bytes"));
  EXPECT_THAT(error_of([&] { queue.read_async(four, ByteRange(16), few); }), HasSubstr("12 bytes of host memory"));
  queue.read(four, values.data(), 4);  // as many bytes as the buffer has elements
  EXPECT_THAT(values, ElementsAre(1, 0, 0, 0));
  EXPECT_THAT(error_of([&] { queue.write(four, doubles); }), HasSubstr("double given for elements of float"));
  EXPECT_THAT(error_of([&] { queue.fill(four, four.whole(), 1); }), HasSubstr("int given for elements of float"));
  EXPECT_THAT(error_of([&] { return Buffer::copy_of(context, 0, 16, few); }), HasSubstr("too small"));
  float first[1];
  queue.read(four, first, sizeof first);
  EXPECT_EQ(first[0], 1);
  queue.fill(four, ByteRange(8), 0);
  EXPECT_THAT(content_of(four), ElementsAre(0, 0, 3, 4));
  queue.write(four, std::array<cl_float2, 2>{{{{5, 6}}, {{7, 8}}}});
  EXPECT_THAT(content_of(four), ElementsAre(5, 6, 7, 8));
}

TEST_P(CppSafety, AMovedHandleIsNoArgumentAndAnEmptyOneIs) {
  const Kernel kernel(program, "weigh");
  Event event = queue.marker();
  const Buffer buffer = std::move(out);
  const Event taken = std::move(event);
  // NOLINTBEGIN(bugprone-use-after-move, clang-analyzer-cplusplus.Move)
  EXPECT_THAT(error_of([&] { kernel.set_arg(0, out); }), HasSubstr("moved away for argument 0"));
  EXPECT_THAT(error_of([&] { queue.run(Weigh(program, "weigh")(out, buffer, 1), {2}); }), HasSubstr("moved away"));
  EXPECT_THAT(error_of([&] { queue.marker({taken, event}); }), HasSubstr("moved away"));
  // NOLINTEND(bugprone-use-after-move, clang-analyzer-cplusplus.Move)
  EXPECT_EQ(error_of([&] { queue.marker({taken, Event()}); }), "no error");
  EXPECT_EQ(error_of([&] { kernel.set_arg(0, Buffer()); }), "no error");
}

TEST_P(CppSafety, NoLaunchRunsWithAnotherThreadsArguments) {
  const Weigh weigh(program, "weigh");
  const auto count_wrong_results = [&](float factor) {
    const Queue own_queue(context, device);
    const Buffer ones = floats({1});
    const Buffer result = floats({0});
    int wrong = 0;
    for (int i = 0; i < 300; ++i) {
      float value[1];
      own_queue.run(Weigh(weigh)(result, ones, factor * static_cast<float>(i)), {1});
      own_queue.read(result, value);
      wrong += value[0] != factor * static_cast<float>(i) ? 1 : 0;
    }
    return wrong;
  };
  std::future<int> other = std::async(std::launch::async, count_wrong_results, 2.0F);
  EXPECT_EQ(count_wrong_results(3), 0);
  EXPECT_EQ(other.get(), 0);
}

TEST_P(CppSafety, AKernelMayBeHandedFromThreadToThread) {
  const Kernel kernel(program, "weigh");
  kernel.set_args(out, floats({1, 2}), 2.0F);
  std::thread([&] { kernel.set_arg(2, 3.0F); }).join();
  queue.run(kernel, {2});
  EXPECT_THAT(content_of(out), ElementsAre(3, 6));
}

// It stands for std::span.
struct View {
  float* data() const { return first; }
  static size_t size() { return 2; }
  float* first;
};

TEST_P(CppSafety, ABufferTakesATemporaryViewButNoTemporaryContainer) {
  using Floats = std::vector<float>;
  static_assert(!std::is_constructible_v<Buffer, Context, cl_mem_flags, size_t, Floats> &&
                !std::is_constructible_v<Buffer, Context, cl_mem_flags, size_t, std::array<float, 2>> &&
                std::is_constructible_v<Buffer, Context, cl_mem_flags, size_t, Floats&>);
  alignas(4096) static float values[] = {3, 4};
  EXPECT_THAT(content_of(Buffer(context, CL_MEM_USE_HOST_PTR, 8, View{values})), ElementsAre(3, 4));
}

// Without detach(), the assignment and the end of the statement would each wait for the gate.
TEST_P(CppSafety, ADetachedTransferIsChainedAndGetsACallbackWithoutWaiting) {
  const Event gate(adopt, clCreateUserEvent(context.get(), nullptr));
  const Buffer in = floats({0, 0});
  std::vector<float> values = {1, 2};
  const auto done = std::make_shared<std::promise<void>>();
  const Weigh weigh(program, "weigh");
  Event last = queue.write_async(in, in.whole(), values, gate).detach();
  last = queue.run(weigh(out, in, 3), {2}, {}, {}, last);
  queue.read_async(out, out.whole(), values, last).detach().on_complete([done](std::error_code) { done->set_value(); });
  EXPECT_THAT(values, ElementsAre(1, 2));
  clSetUserEventStatus(gate.get(), CL_COMPLETE);
  done->get_future().wait();
  EXPECT_THAT(values, ElementsAre(3, 6));
}

TEST_P(CppSafety, ATransferEndsBeforeItsEventDoes) {
  const Buffer source = floats({3, 4});
  std::vector<float> values(2);
  // Runs `work`, whose command is held back until another thread lets it go.
  const auto held_back = [&](auto work) {
    const Event gate(adopt, clCreateUserEvent(context.get(), nullptr));
    const std::future<void> opening = std::async(std::launch::async, [&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      clSetUserEventStatus(gate.get(), CL_COMPLETE);
    });
    work(gate);
  };
  held_back([&](const Event& gate) {
    queue.read_async(source, source.whole(), values, gate);
    EXPECT_THAT(values, ElementsAre(3, 4));
  });
  held_back([&](const Event& gate) {
    const Event written = queue.write_async(out, out.whole(), std::vector<float>{5, 6}, gate);
    EXPECT_EQ(written.info<CL_EVENT_COMMAND_EXECUTION_STATUS>(), CL_COMPLETE);
  });
  held_back([&](const Event& gate) {
    const Event filled = queue.fill_as<float>(out, 1, gate);
    { const ScopedWait wait(filled); }
    EXPECT_EQ(filled.info<CL_EVENT_COMMAND_EXECUTION_STATUS>(), CL_COMPLETE);
  });

  // A copy, a wait list and the caller of release() each keep a transfer going.
  const Event gate(adopt, clCreateUserEvent(context.get(), nullptr));
  const WaitList list = queue.read_async(out, ByteRange(4), values, gate);
  const Event released(adopt, queue.read_async(out, ByteRange(4, 4), &values[1], gate).release());
  EXPECT_THAT(values, ElementsAre(3, 4));
  clSetUserEventStatus(gate.get(), CL_COMPLETE);
  released.wait();
  EXPECT_THAT(values, ElementsAre(1, 1));
}

TEST_P(CppSafety, NoWaitNeedsAFlushByHand) {
  const Queue other(context, device);
  const float values[] = {5, 6};
  const Event written = other.write_async(out, ByteRange(sizeof values), values);
  float first = 0;
  queue.read_async(out, ByteRange(4), &first, written).wait();
  EXPECT_EQ(first, 5);
  EXPECT_EQ(*queue.map(out, ByteRange(4), CL_MAP_READ, other.fill_as<float>(out, 2)).data<float>(), 2);

  std::promise<void> called;
  std::future<void> call = called.get_future();
  other.fill_as<float>(out, 1).on_complete([kept = std::move(called)](std::error_code) mutable { kept.set_value(); });
  EXPECT_NO_THROW(call.get());
}

TEST_P(CppSafety, ASubBufferSharesItsParentsMemory) {
  const size_t alignment = device.info<CL_DEVICE_MEM_BASE_ADDR_ALIGN>() / 8;
  const size_t before = alignment / sizeof(float);
  const Buffer whole = floats(std::vector<float>(before + 3, 1));
  queue.run(Weigh(program, "weigh")(whole.sub_buffer(ByteRange(alignment, 8)), floats({2, 3}), 1), {2});
  const std::vector<float> values = content_of(whole);
  EXPECT_THAT(std::vector(&values[before - 1], &values.back() + 1), ElementsAre(1, 2, 3, 1));
  EXPECT_THAT(error_of([&] { return out.sub_buffer(ByteRange(0, 16)); }), HasSubstr("16 bytes at offset 0"));
}

TEST_P(CppSafety, RectanglesCountElements) {
  const Buffer wide = floats(std::vector<float>(12, 0));
  const Buffer narrow = floats(std::vector<float>(9, 0));
  const float rows[2][3] = {{1, 2, 99}, {3, 4, 99}};
  const auto middle = BufferRect::of<float>({Origin(1, 1), Extent(2, 2)}, 4);
  queue.write_async(wide, middle, rows, Pitch(sizeof rows[0]));
  EXPECT_THAT(content_of(wide), ElementsAre(0, 0, 0, 0, 0, 1, 2, 0, 0, 3, 4, 0));
  queue.copy(wide, middle, narrow, BufferRect::of<float>({Origin(1, 0), Extent(2, 2)}, 3));
  EXPECT_THAT(content_of(narrow), ElementsAre(0, 1, 2, 0, 3, 4, 0, 0, 0));
  float column[2] = {};
  queue.read_async(wide, BufferRect::of<float>({Origin(2, 1), Extent(1, 2)}, 4), column).wait();
  EXPECT_THAT(column, ElementsAre(2, 4));
  EXPECT_THAT(error_of([&] { queue.copy(wide, middle, narrow, BufferRect::of<float>(Extent(1, 2), 3)); }),
              HasSubstr("8 x 2 bytes at offset 4,1 of a buffer of 48 bytes, in rows of 16, to 4 x 2 bytes"));
}

}  // namespace
}  // namespace test
