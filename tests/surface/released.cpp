// The released C++ surface. Add to this file; a line that has to change is a break for existing programs.
#include <clshim/clshim.hpp>

#if __has_include(<spdlog/logger.h>) && CL_TARGET_OPENCL_VERSION >= 300
#include <clshim/spdlog.hpp>
static_assert(std::is_constructible_v<clshim::SpdlogSink, std::shared_ptr<spdlog::logger>>);
static_assert(std::is_constructible_v<clshim::SpdlogSink, std::shared_ptr<spdlog::logger>, clshim_log_level>);
#endif

// By calls and not by addresses, so that a function may gain overloads and default arguments.
#define IS(expression, ...) static_assert(std::is_same_v<decltype(expression), __VA_ARGS__>)

namespace surface {

using namespace clshim;

template <class Object, class Raw>
constexpr bool is_handle() {
  IS(Object().get(), Raw);
  IS(Object().release(), Raw);
  IS(Object(adopt, Raw()) == Object(retain, Raw()), bool);
  IS(Object() != Object(), bool);
  return std::is_base_of_v<Handle<Raw>, Object> && std::is_copy_constructible_v<Object> &&
         std::is_copy_assignable_v<Object> && std::is_nothrow_move_constructible_v<Object> &&
         std::is_nothrow_move_assignable_v<Object> && std::is_constructible_v<bool, Object> &&
         !std::is_convertible_v<Object, bool> && sizeof(Object) == sizeof(void*);
}
static_assert(is_handle<Platform, cl_platform_id>() && is_handle<Device, cl_device_id>() &&
              is_handle<Context, cl_context>() && is_handle<Queue, cl_command_queue>() && is_handle<Memory, cl_mem>() &&
              is_handle<Buffer, cl_mem>() && is_handle<Image, cl_mem>() && is_handle<Sampler, cl_sampler>() &&
              is_handle<Program, cl_program>() && is_handle<Kernel, cl_kernel>() && is_handle<Event, cl_event>());
static_assert(std::is_base_of_v<Memory, Buffer> && std::is_base_of_v<Memory, Image>);
IS(adopt, const Adopt);
IS(retain, const Retain);

void errors(const Error& error, const std::string& text) {
  static_assert(std::is_base_of_v<std::system_error, Error>);
  static_assert(std::is_constructible_v<Error, cl_int, decltype(text)>);
  static_assert(std::is_constructible_v<Error, cl_int, decltype(text), decltype(text)>);
  IS(error.build_log(), const std::string&);
  IS(opencl_category(), const std::error_category&);
  IS(error_code(CL_SUCCESS), std::error_code);
  IS(check(CL_SUCCESS, "call"), void);
}

void choosing(const Device& device, const std::string& wish) {
  IS(platforms(), std::vector<Platform>);
  IS(devices(), std::vector<Device>);
  IS(devices(CL_DEVICE_TYPE_GPU), std::vector<Device>);
  IS(pick_device(), Device);
  IS(pick_device("gpu"), Device);
  IS(pick_device(wish), Device);
  IS(device.platform(), Platform);
  IS(device.support("clFinish"), clshim_support);
}

void making(const Context& context, const Device& device, const Program& program, const std::string& text,
            const cl_image_desc& description, void* host, bool* was_cached) {
  IS(Context(device).get(), cl_context);
  IS(Queue(context, device), Queue);
  IS(Queue(context, device, CL_QUEUE_PROFILING_ENABLE), Queue);
  IS(Buffer(context, CL_MEM_READ_WRITE, 4), Buffer);
  IS(Buffer(context, CL_MEM_READ_WRITE, 4, host), Buffer);
  IS(Buffer(context, CL_MEM_READ_WRITE, 4, nullptr), Buffer);
  IS(Image(context, 0, {CL_RGBA, CL_FLOAT}, description), Image);
  IS(Image(context, 0, {CL_RGBA, CL_FLOAT}, description, host), Image);
  IS(Image(context, 0, {CL_RGBA, CL_FLOAT}, 3, 2), Image);
  IS(Image(context, 0, {CL_RGBA, CL_FLOAT}, 3, 2, host), Image);
  IS(Sampler(context, true, CL_ADDRESS_NONE, CL_FILTER_NEAREST), Sampler);
  IS(Kernel(program, "name"), Kernel);
  IS(Program::build(context, device, text), Program);
  IS(Program::build(context, device, "source", "options"), Program);
  IS(ProgramCache().build(context, device, text), Program);
  IS((ProgramCache{text, 1000}.build(context, device, "source", "options", was_cached)), Program);
  IS(ProgramCache::folder, std::string);
  IS(ProgramCache::max_bytes, cl_ulong);
}

void working(const Queue& queue, const Kernel& kernel, const Buffer& buffer, const Image& image, const Sampler& sampler,
             const Event& event, void* to, const void* from) {
  IS(Local::bytes, size_t);
  kernel.set_arg(0, 1.5F);
  kernel.set_args();
  kernel.set_args(buffer, image, sampler, buffer.get(), sampler.get(), Local{16}, cl_int4{});
  IS(queue.run(kernel, {4}), Event);
  IS(queue.run(kernel, {4, 4}, {}), Event);
  IS(queue.run(kernel, {4, 4, 4}, {2, 2, 2}), Event);
  queue.read(buffer, to, 4);
  queue.read(buffer, to, 4, 0);
  queue.write(buffer, from, 4);
  queue.write(buffer, from, 4, 0);
  queue.read(image, to, 3, 2);
  queue.write(image, from, 3, 2);
  queue.flush();
  queue.finish();
  event.wait();
  IS(event.detach(), Event);
  IS(event.nanoseconds(), cl_ulong);
  event.on_complete([](std::error_code /*outcome*/) {});
  buffer.on_destroy([] {});
}

// The script beside this file pins the type of every query.
void asking(const Device& device, const Program& program, const Kernel& kernel) {
  IS(Platform().info<CL_PLATFORM_NAME>(), std::string);
  IS(device.info<CL_DEVICE_MAX_WORK_ITEM_SIZES>(), std::vector<size_t>);
  IS(Context().info<CL_CONTEXT_DEVICES>(), std::vector<cl_device_id>);
  IS(Queue().info<CL_QUEUE_DEVICE>(), cl_device_id);
  IS(Buffer().info<CL_MEM_SIZE>(), size_t);
  IS(Image().info<CL_MEM_TYPE>(), cl_mem_object_type);
  IS(Image().info<CL_IMAGE_FORMAT>(), cl_image_format);
  IS(Sampler().info<CL_SAMPLER_FILTER_MODE>(), cl_filter_mode);
  IS(program.info<CL_PROGRAM_BINARIES>(), std::vector<std::vector<unsigned char>>);
  IS(program.build_info<CL_PROGRAM_BUILD_LOG>(device), std::string);
  IS(kernel.info<CL_KERNEL_NUM_ARGS>(), cl_uint);
  IS(kernel.arg_info<CL_KERNEL_ARG_NAME>(0), std::string);
  IS(kernel.work_group_info<CL_KERNEL_WORK_GROUP_SIZE>(device), size_t);
  IS(Event().info<CL_EVENT_COMMAND_EXECUTION_STATUS>(), cl_int);
  IS(Event().info<CL_PROFILING_COMMAND_END>(), cl_ulong);
  IS(device.info<CL_DEVICE_UUID_KHR>(), std::array<cl_uchar, 16>);
#ifdef CL_VERSION_3_0
  IS(device.info<CL_DEVICE_OPENCL_C_FEATURES>(), std::vector<cl_name_version>);
  IS(Memory().info<CL_PIPE_MAX_PACKETS>(), cl_uint);
  IS(kernel.sub_group_info<CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE>(device, {8, 8}), size_t);
#endif
}

}  // namespace surface
