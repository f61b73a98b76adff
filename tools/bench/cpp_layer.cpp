// cpp_layer WORK WAY TURNS: does one piece of work many times, in C, with opencl.hpp or with clshim's C++ layer.
// It prints the nanoseconds of a turn. The script tools/bench/cpp runs it.
#define CL_HPP_TARGET_OPENCL_VERSION 300
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>
#include <chrono>
#include <clshim/kit.hpp>
#include <cstdio>
#include <map>
#include <thread>

namespace {

using clshim::Buffer;

constexpr char kSource[] =
    "kernel void k(global float* a, global float* b, int i, int j, float x, global float* c, float y) {}";
constexpr size_t kCount = 64;

struct Objects {
  clshim::Device device = clshim::devices().at(0);
  clshim::Context context{device};
  clshim::Queue queue{context, device};
  clshim::Program program = clshim::Program::build(context, device, kSource);
  clshim::Kernel kernel{program, "k"};
  Buffer buffer = Buffer::of<float>(context, CL_MEM_READ_WRITE, kCount);
  float values[kCount] = {};
};

template <class Turn>
void repeat(int turns, Turn turn) {
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < turns; ++i) turn(i);
  std::printf("%.1f\n",
              std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() / turns);
}

// It checks each status, as the other two do.
void in_c(const Objects& all, const std::string& work, int turns) {
  cl_command_queue queue = all.queue.get();
  cl_kernel kernel = all.kernel.get();
  cl_mem buffer = all.buffer.get();
  const auto set = [=](cl_uint index, size_t size, const void* value) {
    clshim::check(clSetKernelArg(kernel, index, size, value), "clSetKernelArg");
  };
  const auto write = [&](cl_bool blocks, cl_event* event) {
    clshim::check(clEnqueueWriteBuffer(queue, buffer, blocks, 0, sizeof all.values, all.values, 0, nullptr, event),
                  "write");
  };
  const float factor = 2;
  const size_t size[] = {8, 8};
  cl_event event = nullptr;
  if (work == "set_arg") repeat(turns, [&](int /*i*/) { set(4, sizeof factor, &factor); });
  if (work == "launch") {
    repeat(turns, [&](int i) {
      for (const cl_uint index : {0, 1, 5}) set(index, sizeof(cl_mem), &buffer);
      for (const cl_uint index : {2, 3}) set(index, sizeof i, &i);
      for (const cl_uint index : {4, 6}) set(index, sizeof factor, &factor);
      clshim::check(clEnqueueNDRangeKernel(queue, kernel, 2, nullptr, size, nullptr, 0, nullptr, &event), "launch");
      clReleaseEvent(event);
    });
  }
  if (work == "write") repeat(turns, [&](int /*i*/) { write(CL_TRUE, nullptr); });
  if (work == "write_async") {
    repeat(turns, [&](int /*i*/) {
      write(CL_FALSE, &event);
      clshim::check(clWaitForEvents(1, &event), "clWaitForEvents");
      clReleaseEvent(event);
    });
  }
}

void with_khronos(const Objects& all, const std::string& work, int turns) {
  cl::CommandQueue queue(all.queue.get(), true);
  cl::Kernel kernel(all.kernel.get(), true);
  const cl::Buffer buffer(all.buffer.get(), true);
  cl::KernelFunctor<cl::Buffer, cl::Buffer, int, int, float, cl::Buffer, float> functor(kernel);
  if (work == "set_arg") repeat(turns, [&](int /*i*/) { kernel.setArg(4, 2.0F); });
  if (work == "launch") {
    repeat(turns,
           [&](int i) { functor(cl::EnqueueArgs(queue, cl::NDRange(8, 8)), buffer, buffer, i, i, 2, buffer, 2); });
  }
  if (work == "write")
    repeat(turns, [&](int /*i*/) { queue.enqueueWriteBuffer(buffer, CL_TRUE, 0, sizeof all.values, all.values); });
  if (work == "write_async") {
    repeat(turns, [&](int /*i*/) {
      cl::Event event;
      queue.enqueueWriteBuffer(buffer, CL_FALSE, 0, sizeof all.values, all.values, nullptr, &event);
      event.wait();
    });
  }
}

void with_clshim(const Objects& all, const std::string& work, int turns) {
  const Buffer& buffer = all.buffer;
  const clshim::TypedKernel<Buffer, Buffer, int, int, float, Buffer, float> typed(all.program, "k");
  if (work == "set_arg") repeat(turns, [&](int /*i*/) { all.kernel.set_arg(4, 2.0F); });
  if (work == "launch") repeat(turns, [&](int i) { all.queue.run(typed(buffer, buffer, i, i, 2, buffer, 2), {8, 8}); });
  if (work == "write") repeat(turns, [&](int /*i*/) { all.queue.write(buffer, all.values, sizeof all.values); });
  if (work == "write_async") {
    repeat(turns,
           [&](int /*i*/) { all.queue.write_async(buffer, clshim::ByteRange(sizeof all.values), all.values).wait(); });
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 4) throw std::runtime_error("usage: cpp_layer WORK WAY TURNS");
  std::thread([] {}).join();  // locks cost more once a program has had a thread
  const std::map<std::string, decltype(&in_c)> ways = {
      {"c", in_c}, {"opencl.hpp", with_khronos}, {"clshim", with_clshim}};
  const Objects all;
  ways.at(argv[2])(all, argv[1], std::stoi(argv[3]));
} catch (const std::exception& error) {
  std::fprintf(stderr, "cpp_layer: %s\n", error.what());
  return 1;
}
