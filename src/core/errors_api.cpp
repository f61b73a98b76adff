// Error codes as text.
#include <clshim/core.h>

namespace {

struct ErrorText {
  cl_int code;
  const char* name;
  const char* description;
};

// clang-format off
#define CLSHIM_ERROR(code, description) {code, #code, description}
constexpr ErrorText kErrorTexts[] = {
    CLSHIM_ERROR(CL_SUCCESS, "The call succeeded"),
    CLSHIM_ERROR(CL_DEVICE_NOT_FOUND, "No device of the requested type exists"),
    CLSHIM_ERROR(CL_DEVICE_NOT_AVAILABLE, "The device exists but cannot be used now"),
    CLSHIM_ERROR(CL_COMPILER_NOT_AVAILABLE, "The device has no compiler for source code"),
    CLSHIM_ERROR(CL_MEM_OBJECT_ALLOCATION_FAILURE, "There is no room for the buffer or image"),
    CLSHIM_ERROR(CL_OUT_OF_RESOURCES, "The device ran out of resources, or a kernel faulted"),
    CLSHIM_ERROR(CL_OUT_OF_HOST_MEMORY, "The driver ran out of host memory"),
    CLSHIM_ERROR(CL_PROFILING_INFO_NOT_AVAILABLE, "The queue does not profile, or the command has not finished"),
    CLSHIM_ERROR(CL_MEM_COPY_OVERLAP, "The source and the destination of the copy overlap"),
    CLSHIM_ERROR(CL_IMAGE_FORMAT_MISMATCH, "The two images have different formats"),
    CLSHIM_ERROR(CL_IMAGE_FORMAT_NOT_SUPPORTED, "The device does not support this image format"),
    CLSHIM_ERROR(CL_BUILD_PROGRAM_FAILURE, "The program did not build; its build log says why"),
    CLSHIM_ERROR(CL_MAP_FAILURE, "The region could not be mapped into host memory"),
    CLSHIM_ERROR(CL_MISALIGNED_SUB_BUFFER_OFFSET, "The sub-buffer does not start at the device's alignment"),
    CLSHIM_ERROR(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "A command that this one waits for has failed"),
    CLSHIM_ERROR(CL_COMPILE_PROGRAM_FAILURE, "The program did not compile; its build log says why"),
    CLSHIM_ERROR(CL_LINKER_NOT_AVAILABLE, "The device has no linker"),
    CLSHIM_ERROR(CL_LINK_PROGRAM_FAILURE, "The programs did not link; the build log says why"),
    CLSHIM_ERROR(CL_DEVICE_PARTITION_FAILED, "The device could not be divided in that way"),
    CLSHIM_ERROR(CL_KERNEL_ARG_INFO_NOT_AVAILABLE, "The kernel carries no information on its arguments"),
    CLSHIM_ERROR(CL_INVALID_VALUE, "An argument has a value that the call does not accept"),
    CLSHIM_ERROR(CL_INVALID_DEVICE_TYPE, "The device type is not a known one"),
    CLSHIM_ERROR(CL_INVALID_PLATFORM, "The platform is not valid"),
    CLSHIM_ERROR(CL_INVALID_DEVICE, "The device is not valid, or belongs to another context"),
    CLSHIM_ERROR(CL_INVALID_CONTEXT, "The context is not valid, or the objects belong to different contexts"),
    CLSHIM_ERROR(CL_INVALID_QUEUE_PROPERTIES, "The device does not support these queue properties"),
    CLSHIM_ERROR(CL_INVALID_COMMAND_QUEUE, "The command queue is not valid"),
    CLSHIM_ERROR(CL_INVALID_HOST_PTR, "The host pointer does not agree with the memory flags"),
    CLSHIM_ERROR(CL_INVALID_MEM_OBJECT, "The buffer, image or pipe is not valid"),
    CLSHIM_ERROR(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "The image format is missing or malformed"),
    CLSHIM_ERROR(CL_INVALID_IMAGE_SIZE, "The image's size or pitch is outside the device's limits"),
    CLSHIM_ERROR(CL_INVALID_SAMPLER, "The sampler is not valid"),
    CLSHIM_ERROR(CL_INVALID_BINARY, "The program binary does not suit the device"),
    CLSHIM_ERROR(CL_INVALID_BUILD_OPTIONS, "The build options are not valid"),
    CLSHIM_ERROR(CL_INVALID_PROGRAM, "The program is not valid"),
    CLSHIM_ERROR(CL_INVALID_PROGRAM_EXECUTABLE, "The program has not been built for this device"),
    CLSHIM_ERROR(CL_INVALID_KERNEL_NAME, "The program has no kernel of that name"),
    CLSHIM_ERROR(CL_INVALID_KERNEL_DEFINITION, "The kernel's signature differs between devices"),
    CLSHIM_ERROR(CL_INVALID_KERNEL, "The kernel is not valid"),
    CLSHIM_ERROR(CL_INVALID_ARG_INDEX, "The kernel has no argument with that index"),
    CLSHIM_ERROR(CL_INVALID_ARG_VALUE, "The value does not suit the kernel argument"),
    CLSHIM_ERROR(CL_INVALID_ARG_SIZE, "The size does not match the kernel argument's type"),
    CLSHIM_ERROR(CL_INVALID_KERNEL_ARGS, "A kernel argument has not been set"),
    CLSHIM_ERROR(CL_INVALID_WORK_DIMENSION, "The number of work dimensions is not supported"),
    CLSHIM_ERROR(CL_INVALID_WORK_GROUP_SIZE, "The work-group size is too large or does not divide the global size"),
    CLSHIM_ERROR(CL_INVALID_WORK_ITEM_SIZE, "The work-group is too large in one dimension"),
    CLSHIM_ERROR(CL_INVALID_GLOBAL_OFFSET, "The global offset is out of range or not supported"),
    CLSHIM_ERROR(CL_INVALID_EVENT_WAIT_LIST, "The wait list is malformed or holds an invalid event"),
    CLSHIM_ERROR(CL_INVALID_EVENT, "The event is not valid"),
    CLSHIM_ERROR(CL_INVALID_OPERATION, "The operation is not possible in this state or with this driver"),
    CLSHIM_ERROR(CL_INVALID_GL_OBJECT, "The OpenGL object is not valid for sharing"),
    CLSHIM_ERROR(CL_INVALID_BUFFER_SIZE, "The buffer size is zero or above the device's limit"),
    CLSHIM_ERROR(CL_INVALID_MIP_LEVEL, "The mipmap level is not supported"),
    CLSHIM_ERROR(CL_INVALID_GLOBAL_WORK_SIZE, "The global work size is missing or out of range"),
    CLSHIM_ERROR(CL_INVALID_PROPERTY, "A property is unknown, repeated or has a bad value"),
    CLSHIM_ERROR(CL_INVALID_IMAGE_DESCRIPTOR, "The image description is missing or inconsistent"),
    CLSHIM_ERROR(CL_INVALID_COMPILER_OPTIONS, "The compiler options are not valid"),
    CLSHIM_ERROR(CL_INVALID_LINKER_OPTIONS, "The linker options are not valid"),
    CLSHIM_ERROR(CL_INVALID_DEVICE_PARTITION_COUNT, "The partition asks for too many sub-devices or compute units"),
    CLSHIM_ERROR(CL_INVALID_PIPE_SIZE, "The pipe's packet size or count is out of range"),
    CLSHIM_ERROR(CL_INVALID_DEVICE_QUEUE, "The on-device queue is not valid"),
    CLSHIM_ERROR(CL_INVALID_SPEC_ID, "The program has no such specialization constant"),
    CLSHIM_ERROR(CL_MAX_SIZE_RESTRICTION_EXCEEDED, "The memory is larger than the kernel argument allows"),
    // Extensions' codes are numbers, as some are declared only on Windows or in newer headers.
    {-1000, "CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR", "The OpenGL context or share group is not valid"},
    {-1001, "CL_PLATFORM_NOT_FOUND_KHR", "No OpenCL platform is installed"},
    {-1002, "CL_INVALID_D3D10_DEVICE_KHR", "The Direct3D 10 device cannot share with OpenCL"},
    {-1003, "CL_INVALID_D3D10_RESOURCE_KHR", "The Direct3D 10 resource cannot be shared"},
    {-1004, "CL_D3D10_RESOURCE_ALREADY_ACQUIRED_KHR", "The Direct3D 10 resource is already acquired"},
    {-1005, "CL_D3D10_RESOURCE_NOT_ACQUIRED_KHR", "The Direct3D 10 resource is not acquired"},
    {-1006, "CL_INVALID_D3D11_DEVICE_KHR", "The Direct3D 11 device cannot share with OpenCL"},
    {-1007, "CL_INVALID_D3D11_RESOURCE_KHR", "The Direct3D 11 resource cannot be shared"},
    {-1008, "CL_D3D11_RESOURCE_ALREADY_ACQUIRED_KHR", "The Direct3D 11 resource is already acquired"},
    {-1009, "CL_D3D11_RESOURCE_NOT_ACQUIRED_KHR", "The Direct3D 11 resource is not acquired"},
    {-1010, "CL_INVALID_DX9_MEDIA_ADAPTER_KHR", "The DirectX 9 adapter cannot share with OpenCL"},
    {-1011, "CL_INVALID_DX9_MEDIA_SURFACE_KHR", "The DirectX 9 surface cannot be shared"},
    {-1012, "CL_DX9_MEDIA_SURFACE_ALREADY_ACQUIRED_KHR", "The DirectX 9 surface is already acquired"},
    {-1013, "CL_DX9_MEDIA_SURFACE_NOT_ACQUIRED_KHR", "The DirectX 9 surface is not acquired"},
    {-1057, "CL_DEVICE_PARTITION_FAILED_EXT", "The device could not be divided in that way"},
    {-1058, "CL_INVALID_PARTITION_COUNT_EXT", "The partition asks for too many compute units"},
    {-1059, "CL_INVALID_PARTITION_NAME_EXT", "The partition names a compute unit that does not exist"},
    {-1092, "CL_EGL_RESOURCE_NOT_ACQUIRED_KHR", "The EGL resource is not acquired"},
    {-1093, "CL_INVALID_EGL_OBJECT_KHR", "The EGL object is not valid"},
    {-1121, "CL_CONTEXT_TERMINATED_KHR", "The context has been terminated"},
    {-1138, "CL_INVALID_COMMAND_BUFFER_KHR", "The command buffer is not valid"},
    {-1139, "CL_INVALID_SYNC_POINT_WAIT_LIST_KHR", "The list of sync points is not valid"},
    {-1140, "CL_INCOMPATIBLE_COMMAND_QUEUE_KHR", "The queue does not suit the command buffer"},
    {-1141, "CL_INVALID_MUTABLE_COMMAND_KHR", "The mutable command is not valid"},
    {-1142, "CL_INVALID_SEMAPHORE_KHR", "The semaphore is not valid"},
};
// clang-format on

ErrorText find_error_text(cl_int code) {
  for (const ErrorText& known : kErrorTexts) {
    if (known.code == code) return known;
  }
  return {code, "CL_UNKNOWN_ERROR", "The code is not one that OpenCL defines"};
}

}  // namespace

const char* clshim_error_name(cl_int code) { return find_error_text(code).name; }

const char* clshim_error_description(cl_int code) { return find_error_text(code).description; }
