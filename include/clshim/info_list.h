/* Every query, by its version from 1.2 on, for the typed queries and the call log. Private: include
 * <clshim/clshim.hpp>.
 *
 * X(what is asked, parameter, C++ type of the answer) */
#ifndef CLSHIM_INFO_LIST_H
#define CLSHIM_INFO_LIST_H

/* clang-format off */
#define CLSHIM_INFO_LIST(X) \
  X(platform, CL_PLATFORM_PROFILE, std::string) \
  X(platform, CL_PLATFORM_VERSION, std::string) \
  X(platform, CL_PLATFORM_NAME, std::string) \
  X(platform, CL_PLATFORM_VENDOR, std::string) \
  X(platform, CL_PLATFORM_EXTENSIONS, std::string) \
  X(device, CL_DEVICE_TYPE, cl_device_type) \
  X(device, CL_DEVICE_VENDOR_ID, cl_uint) \
  X(device, CL_DEVICE_MAX_COMPUTE_UNITS, cl_uint) \
  X(device, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, cl_uint) \
  X(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, size_t) \
  X(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, std::vector<size_t>) \
  X(device, CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, cl_uint) \
  X(device, CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, cl_uint) \
  X(device, CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, cl_uint) \
  X(device, CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, cl_uint) \
  X(device, CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, cl_uint) \
  X(device, CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, cl_uint) \
  X(device, CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, cl_uint) \
  X(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR, cl_uint) \
  X(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT, cl_uint) \
  X(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_INT, cl_uint) \
  X(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG, cl_uint) \
  X(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, cl_uint) \
  X(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, cl_uint) \
  X(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF, cl_uint) \
  X(device, CL_DEVICE_MAX_CLOCK_FREQUENCY, cl_uint) \
  X(device, CL_DEVICE_ADDRESS_BITS, cl_uint) \
  X(device, CL_DEVICE_MAX_READ_IMAGE_ARGS, cl_uint) \
  X(device, CL_DEVICE_MAX_WRITE_IMAGE_ARGS, cl_uint) \
  X(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, cl_ulong) \
  X(device, CL_DEVICE_IMAGE2D_MAX_WIDTH, size_t) \
  X(device, CL_DEVICE_IMAGE2D_MAX_HEIGHT, size_t) \
  X(device, CL_DEVICE_IMAGE3D_MAX_WIDTH, size_t) \
  X(device, CL_DEVICE_IMAGE3D_MAX_HEIGHT, size_t) \
  X(device, CL_DEVICE_IMAGE3D_MAX_DEPTH, size_t) \
  X(device, CL_DEVICE_IMAGE_SUPPORT, cl_bool) \
  X(device, CL_DEVICE_MAX_PARAMETER_SIZE, size_t) \
  X(device, CL_DEVICE_MAX_SAMPLERS, cl_uint) \
  X(device, CL_DEVICE_MEM_BASE_ADDR_ALIGN, cl_uint) \
  X(device, CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, cl_uint) \
  X(device, CL_DEVICE_SINGLE_FP_CONFIG, cl_device_fp_config) \
  X(device, CL_DEVICE_DOUBLE_FP_CONFIG, cl_device_fp_config) \
  X(device, CL_DEVICE_GLOBAL_MEM_CACHE_TYPE, cl_device_mem_cache_type) \
  X(device, CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, cl_uint) \
  X(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, cl_ulong) \
  X(device, CL_DEVICE_GLOBAL_MEM_SIZE, cl_ulong) \
  X(device, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, cl_ulong) \
  X(device, CL_DEVICE_MAX_CONSTANT_ARGS, cl_uint) \
  X(device, CL_DEVICE_LOCAL_MEM_TYPE, cl_device_local_mem_type) \
  X(device, CL_DEVICE_LOCAL_MEM_SIZE, cl_ulong) \
  X(device, CL_DEVICE_ERROR_CORRECTION_SUPPORT, cl_bool) \
  X(device, CL_DEVICE_PROFILING_TIMER_RESOLUTION, size_t) \
  X(device, CL_DEVICE_ENDIAN_LITTLE, cl_bool) \
  X(device, CL_DEVICE_AVAILABLE, cl_bool) \
  X(device, CL_DEVICE_COMPILER_AVAILABLE, cl_bool) \
  X(device, CL_DEVICE_EXECUTION_CAPABILITIES, cl_device_exec_capabilities) \
  X(device, CL_DEVICE_QUEUE_PROPERTIES, cl_command_queue_properties) \
  X(device, CL_DEVICE_NAME, std::string) \
  X(device, CL_DEVICE_VENDOR, std::string) \
  X(device, CL_DRIVER_VERSION, std::string) \
  X(device, CL_DEVICE_PROFILE, std::string) \
  X(device, CL_DEVICE_VERSION, std::string) \
  X(device, CL_DEVICE_EXTENSIONS, std::string) \
  X(device, CL_DEVICE_PLATFORM, cl_platform_id) \
  X(device, CL_DEVICE_HOST_UNIFIED_MEMORY, cl_bool) \
  X(device, CL_DEVICE_OPENCL_C_VERSION, std::string) \
  X(device, CL_DEVICE_LINKER_AVAILABLE, cl_bool) \
  X(device, CL_DEVICE_BUILT_IN_KERNELS, std::string) \
  X(device, CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, size_t) \
  X(device, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, size_t) \
  X(device, CL_DEVICE_PARENT_DEVICE, cl_device_id) \
  X(device, CL_DEVICE_PARTITION_MAX_SUB_DEVICES, cl_uint) \
  X(device, CL_DEVICE_PARTITION_PROPERTIES, std::vector<cl_device_partition_property>) \
  X(device, CL_DEVICE_PARTITION_AFFINITY_DOMAIN, cl_device_affinity_domain) \
  X(device, CL_DEVICE_PARTITION_TYPE, std::vector<cl_device_partition_property>) \
  X(device, CL_DEVICE_REFERENCE_COUNT, cl_uint) \
  X(device, CL_DEVICE_PREFERRED_INTEROP_USER_SYNC, cl_bool) \
  X(device, CL_DEVICE_PRINTF_BUFFER_SIZE, size_t) \
  X(context, CL_CONTEXT_REFERENCE_COUNT, cl_uint) \
  X(context, CL_CONTEXT_DEVICES, std::vector<cl_device_id>) \
  X(context, CL_CONTEXT_PROPERTIES, std::vector<cl_context_properties>) \
  X(context, CL_CONTEXT_NUM_DEVICES, cl_uint) \
  X(queue, CL_QUEUE_CONTEXT, cl_context) \
  X(queue, CL_QUEUE_DEVICE, cl_device_id) \
  X(queue, CL_QUEUE_REFERENCE_COUNT, cl_uint) \
  X(queue, CL_QUEUE_PROPERTIES, cl_command_queue_properties) \
  X(memory, CL_MEM_TYPE, cl_mem_object_type) \
  X(memory, CL_MEM_FLAGS, cl_mem_flags) \
  X(memory, CL_MEM_SIZE, size_t) \
  X(memory, CL_MEM_HOST_PTR, void*) \
  X(memory, CL_MEM_MAP_COUNT, cl_uint) \
  X(memory, CL_MEM_REFERENCE_COUNT, cl_uint) \
  X(memory, CL_MEM_CONTEXT, cl_context) \
  X(memory, CL_MEM_ASSOCIATED_MEMOBJECT, cl_mem) \
  X(memory, CL_MEM_OFFSET, size_t) \
  X(image, CL_IMAGE_FORMAT, cl_image_format) \
  X(image, CL_IMAGE_ELEMENT_SIZE, size_t) \
  X(image, CL_IMAGE_ROW_PITCH, size_t) \
  X(image, CL_IMAGE_SLICE_PITCH, size_t) \
  X(image, CL_IMAGE_WIDTH, size_t) \
  X(image, CL_IMAGE_HEIGHT, size_t) \
  X(image, CL_IMAGE_DEPTH, size_t) \
  X(image, CL_IMAGE_ARRAY_SIZE, size_t) \
  X(image, CL_IMAGE_BUFFER, cl_mem) \
  X(image, CL_IMAGE_NUM_MIP_LEVELS, cl_uint) \
  X(image, CL_IMAGE_NUM_SAMPLES, cl_uint) \
  X(sampler, CL_SAMPLER_REFERENCE_COUNT, cl_uint) \
  X(sampler, CL_SAMPLER_CONTEXT, cl_context) \
  X(sampler, CL_SAMPLER_NORMALIZED_COORDS, cl_bool) \
  X(sampler, CL_SAMPLER_ADDRESSING_MODE, cl_addressing_mode) \
  X(sampler, CL_SAMPLER_FILTER_MODE, cl_filter_mode) \
  X(program, CL_PROGRAM_REFERENCE_COUNT, cl_uint) \
  X(program, CL_PROGRAM_CONTEXT, cl_context) \
  X(program, CL_PROGRAM_NUM_DEVICES, cl_uint) \
  X(program, CL_PROGRAM_DEVICES, std::vector<cl_device_id>) \
  X(program, CL_PROGRAM_SOURCE, std::string) \
  X(program, CL_PROGRAM_BINARY_SIZES, std::vector<size_t>) \
  X(program, CL_PROGRAM_BINARIES, std::vector<std::vector<cl_uchar>>) \
  X(program, CL_PROGRAM_NUM_KERNELS, size_t) \
  X(program, CL_PROGRAM_KERNEL_NAMES, std::string) \
  X(build, CL_PROGRAM_BUILD_STATUS, cl_build_status) \
  X(build, CL_PROGRAM_BUILD_OPTIONS, std::string) \
  X(build, CL_PROGRAM_BUILD_LOG, std::string) \
  X(build, CL_PROGRAM_BINARY_TYPE, cl_program_binary_type) \
  X(kernel, CL_KERNEL_FUNCTION_NAME, std::string) \
  X(kernel, CL_KERNEL_NUM_ARGS, cl_uint) \
  X(kernel, CL_KERNEL_REFERENCE_COUNT, cl_uint) \
  X(kernel, CL_KERNEL_CONTEXT, cl_context) \
  X(kernel, CL_KERNEL_PROGRAM, cl_program) \
  X(kernel, CL_KERNEL_ATTRIBUTES, std::string) \
  X(argument, CL_KERNEL_ARG_ADDRESS_QUALIFIER, cl_kernel_arg_address_qualifier) \
  X(argument, CL_KERNEL_ARG_ACCESS_QUALIFIER, cl_kernel_arg_access_qualifier) \
  X(argument, CL_KERNEL_ARG_TYPE_NAME, std::string) \
  X(argument, CL_KERNEL_ARG_TYPE_QUALIFIER, cl_kernel_arg_type_qualifier) \
  X(argument, CL_KERNEL_ARG_NAME, std::string) \
  X(work_group, CL_KERNEL_WORK_GROUP_SIZE, size_t) \
  X(work_group, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, std::vector<size_t>) \
  X(work_group, CL_KERNEL_LOCAL_MEM_SIZE, cl_ulong) \
  X(work_group, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, size_t) \
  X(work_group, CL_KERNEL_PRIVATE_MEM_SIZE, cl_ulong) \
  X(work_group, CL_KERNEL_GLOBAL_WORK_SIZE, std::vector<size_t>) \
  X(event, CL_EVENT_COMMAND_QUEUE, cl_command_queue) \
  X(event, CL_EVENT_COMMAND_TYPE, cl_command_type) \
  X(event, CL_EVENT_REFERENCE_COUNT, cl_uint) \
  X(event, CL_EVENT_COMMAND_EXECUTION_STATUS, cl_int) \
  X(event, CL_EVENT_CONTEXT, cl_context) \
  X(profiling, CL_PROFILING_COMMAND_QUEUED, cl_ulong) \
  X(profiling, CL_PROFILING_COMMAND_SUBMIT, cl_ulong) \
  X(profiling, CL_PROFILING_COMMAND_START, cl_ulong) \
  X(profiling, CL_PROFILING_COMMAND_END, cl_ulong)

#define CLSHIM_INFO_LIST_2_0(X) \
  X(device, CL_DEVICE_IMAGE_PITCH_ALIGNMENT, cl_uint) \
  X(device, CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT, cl_uint) \
  X(device, CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, cl_uint) \
  X(device, CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, size_t) \
  X(device, CL_DEVICE_MAX_ON_DEVICE_QUEUES, cl_uint) \
  X(device, CL_DEVICE_MAX_ON_DEVICE_EVENTS, cl_uint) \
  X(device, CL_DEVICE_MAX_PIPE_ARGS, cl_uint) \
  X(device, CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, cl_command_queue_properties) \
  X(device, CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, cl_uint) \
  X(device, CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, cl_uint) \
  X(device, CL_DEVICE_SVM_CAPABILITIES, cl_device_svm_capabilities) \
  X(device, CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, size_t) \
  X(device, CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS, cl_uint) \
  X(device, CL_DEVICE_PIPE_MAX_PACKET_SIZE, cl_uint) \
  X(device, CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, cl_uint) \
  X(device, CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, cl_uint) \
  X(device, CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT, cl_uint) \
  X(queue, CL_QUEUE_SIZE, cl_uint) \
  X(memory, CL_MEM_USES_SVM_POINTER, cl_bool) \
  X(pipe, CL_PIPE_PACKET_SIZE, cl_uint) \
  X(pipe, CL_PIPE_MAX_PACKETS, cl_uint) \
  X(build, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE, size_t) \
  X(profiling, CL_PROFILING_COMMAND_COMPLETE, cl_ulong)

#define CLSHIM_INFO_LIST_2_1(X) \
  X(platform, CL_PLATFORM_HOST_TIMER_RESOLUTION, cl_ulong) \
  X(device, CL_DEVICE_IL_VERSION, std::string) \
  X(device, CL_DEVICE_MAX_NUM_SUB_GROUPS, cl_uint) \
  X(device, CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, cl_bool) \
  X(queue, CL_QUEUE_DEVICE_DEFAULT, cl_command_queue) \
  X(sub_group, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, size_t) \
  X(sub_group, CL_KERNEL_MAX_NUM_SUB_GROUPS, size_t) \
  X(sub_group, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, size_t) \
  X(sub_group, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, Sizes) \
  X(sub_group, CL_KERNEL_COMPILE_NUM_SUB_GROUPS, size_t) \
  X(program, CL_PROGRAM_IL, std::vector<cl_uchar>)

#define CLSHIM_INFO_LIST_2_2(X) \
  X(program, CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT, cl_bool) \
  X(program, CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT, cl_bool)

#define CLSHIM_INFO_LIST_3_0(X) \
  X(platform, CL_PLATFORM_NUMERIC_VERSION, cl_version) \
  X(platform, CL_PLATFORM_EXTENSIONS_WITH_VERSION, std::vector<cl_name_version>) \
  X(device, CL_DEVICE_NUMERIC_VERSION, cl_version) \
  X(device, CL_DEVICE_EXTENSIONS_WITH_VERSION, std::vector<cl_name_version>) \
  X(device, CL_DEVICE_ILS_WITH_VERSION, std::vector<cl_name_version>) \
  X(device, CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION, std::vector<cl_name_version>) \
  X(device, CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, cl_device_atomic_capabilities) \
  X(device, CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, cl_device_atomic_capabilities) \
  X(device, CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, cl_bool) \
  X(device, CL_DEVICE_OPENCL_C_ALL_VERSIONS, std::vector<cl_name_version>) \
  X(device, CL_DEVICE_OPENCL_C_FEATURES, std::vector<cl_name_version>) \
  X(device, CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, size_t) \
  X(device, CL_DEVICE_PIPE_SUPPORT, cl_bool) \
  X(device, CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, cl_bool) \
  X(device, CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, cl_bool) \
  X(device, CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, cl_device_device_enqueue_capabilities) \
  X(device, CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED, std::string) \
  X(queue, CL_QUEUE_PROPERTIES_ARRAY, std::vector<cl_queue_properties>) \
  X(memory, CL_MEM_PROPERTIES, std::vector<cl_mem_properties>) \
  X(pipe, CL_PIPE_PROPERTIES, std::vector<cl_pipe_properties>) \
  X(sampler, CL_SAMPLER_PROPERTIES, std::vector<cl_sampler_properties>)
/* clang-format on */

#endif
