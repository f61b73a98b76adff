/* Every OpenCL entry point that clshim defines, once. This file is private: include <clshim/core.h>.
 *
 * X(name, slot in a driver's dispatch table, first OpenCL version, extension or "", result, arity, parameters)
 *
 * Types newer than OpenCL 1.0 appear as their underlying types, so the list compiles at any
 * CL_TARGET_OPENCL_VERSION. The row order is the layout of clshim_symbols: add rows at the end only. */
#ifndef CLSHIM_ENTRY_POINTS_H
#define CLSHIM_ENTRY_POINTS_H

struct _cl_image_desc;
struct __GLsync;

#define CLSHIM_EVENTS cl_uint, const cl_event*, cl_event*
#define CLSHIM_ANSWER size_t, void*, size_t*

/* clang-format off */
#define CLSHIM_ENTRY_POINTS(X) \
  X(clGetPlatformIDs, 0, 100, "", cl_int, 3, (cl_uint, cl_platform_id*, cl_uint*)) \
  X(clGetPlatformInfo, 1, 100, "", cl_int, 5, (cl_platform_id, cl_platform_info, CLSHIM_ANSWER)) \
  X(clGetDeviceIDs, 2, 100, "", cl_int, 5, (cl_platform_id, cl_device_type, cl_uint, cl_device_id*, cl_uint*)) \
  X(clGetDeviceInfo, 3, 100, "", cl_int, 5, (cl_device_id, cl_device_info, CLSHIM_ANSWER)) \
  X(clCreateContext, 4, 100, "", cl_context, 6, (const cl_context_properties*, cl_uint, const cl_device_id*, void (CL_CALLBACK*)(const char*, const void*, size_t, void*), void*, cl_int*)) \
  X(clCreateContextFromType, 5, 100, "", cl_context, 5, (const cl_context_properties*, cl_device_type, void (CL_CALLBACK*)(const char*, const void*, size_t, void*), void*, cl_int*)) \
  X(clRetainContext, 6, 100, "", cl_int, 1, (cl_context)) \
  X(clReleaseContext, 7, 100, "", cl_int, 1, (cl_context)) \
  X(clGetContextInfo, 8, 100, "", cl_int, 5, (cl_context, cl_context_info, CLSHIM_ANSWER)) \
  X(clCreateCommandQueue, 9, 100, "", cl_command_queue, 4, (cl_context, cl_device_id, cl_command_queue_properties, cl_int*)) \
  X(clRetainCommandQueue, 10, 100, "", cl_int, 1, (cl_command_queue)) \
  X(clReleaseCommandQueue, 11, 100, "", cl_int, 1, (cl_command_queue)) \
  X(clGetCommandQueueInfo, 12, 100, "", cl_int, 5, (cl_command_queue, cl_command_queue_info, CLSHIM_ANSWER)) \
  X(clSetCommandQueueProperty, 13, 100, "", cl_int, 4, (cl_command_queue, cl_command_queue_properties, cl_bool, cl_command_queue_properties*)) \
  X(clCreateBuffer, 14, 100, "", cl_mem, 5, (cl_context, cl_mem_flags, size_t, void*, cl_int*)) \
  X(clCreateImage2D, 15, 100, "", cl_mem, 8, (cl_context, cl_mem_flags, const cl_image_format*, size_t, size_t, size_t, void*, cl_int*)) \
  X(clCreateImage3D, 16, 100, "", cl_mem, 10, (cl_context, cl_mem_flags, const cl_image_format*, size_t, size_t, size_t, size_t, size_t, void*, cl_int*)) \
  X(clRetainMemObject, 17, 100, "", cl_int, 1, (cl_mem)) \
  X(clReleaseMemObject, 18, 100, "", cl_int, 1, (cl_mem)) \
  X(clGetSupportedImageFormats, 19, 100, "", cl_int, 6, (cl_context, cl_mem_flags, cl_mem_object_type, cl_uint, cl_image_format*, cl_uint*)) \
  X(clGetMemObjectInfo, 20, 100, "", cl_int, 5, (cl_mem, cl_mem_info, CLSHIM_ANSWER)) \
  X(clGetImageInfo, 21, 100, "", cl_int, 5, (cl_mem, cl_image_info, CLSHIM_ANSWER)) \
  X(clCreateSampler, 22, 100, "", cl_sampler, 5, (cl_context, cl_bool, cl_addressing_mode, cl_filter_mode, cl_int*)) \
  X(clRetainSampler, 23, 100, "", cl_int, 1, (cl_sampler)) \
  X(clReleaseSampler, 24, 100, "", cl_int, 1, (cl_sampler)) \
  X(clGetSamplerInfo, 25, 100, "", cl_int, 5, (cl_sampler, cl_sampler_info, CLSHIM_ANSWER)) \
  X(clCreateProgramWithSource, 26, 100, "", cl_program, 5, (cl_context, cl_uint, const char**, const size_t*, cl_int*)) \
  X(clCreateProgramWithBinary, 27, 100, "", cl_program, 7, (cl_context, cl_uint, const cl_device_id*, const size_t*, const unsigned char**, cl_int*, cl_int*)) \
  X(clRetainProgram, 28, 100, "", cl_int, 1, (cl_program)) \
  X(clReleaseProgram, 29, 100, "", cl_int, 1, (cl_program)) \
  X(clBuildProgram, 30, 100, "", cl_int, 6, (cl_program, cl_uint, const cl_device_id*, const char*, void (CL_CALLBACK*)(cl_program, void*), void*)) \
  X(clUnloadCompiler, 31, 100, "", cl_int, 0, (void)) \
  X(clGetProgramInfo, 32, 100, "", cl_int, 5, (cl_program, cl_program_info, CLSHIM_ANSWER)) \
  X(clGetProgramBuildInfo, 33, 100, "", cl_int, 6, (cl_program, cl_device_id, cl_program_build_info, CLSHIM_ANSWER)) \
  X(clCreateKernel, 34, 100, "", cl_kernel, 3, (cl_program, const char*, cl_int*)) \
  X(clCreateKernelsInProgram, 35, 100, "", cl_int, 4, (cl_program, cl_uint, cl_kernel*, cl_uint*)) \
  X(clRetainKernel, 36, 100, "", cl_int, 1, (cl_kernel)) \
  X(clReleaseKernel, 37, 100, "", cl_int, 1, (cl_kernel)) \
  X(clSetKernelArg, 38, 100, "", cl_int, 4, (cl_kernel, cl_uint, size_t, const void*)) \
  X(clGetKernelInfo, 39, 100, "", cl_int, 5, (cl_kernel, cl_kernel_info, CLSHIM_ANSWER)) \
  X(clGetKernelWorkGroupInfo, 40, 100, "", cl_int, 6, (cl_kernel, cl_device_id, cl_kernel_work_group_info, CLSHIM_ANSWER)) \
  X(clWaitForEvents, 41, 100, "", cl_int, 2, (cl_uint, const cl_event*)) \
  X(clGetEventInfo, 42, 100, "", cl_int, 5, (cl_event, cl_event_info, CLSHIM_ANSWER)) \
  X(clRetainEvent, 43, 100, "", cl_int, 1, (cl_event)) \
  X(clReleaseEvent, 44, 100, "", cl_int, 1, (cl_event)) \
  X(clGetEventProfilingInfo, 45, 100, "", cl_int, 5, (cl_event, cl_profiling_info, CLSHIM_ANSWER)) \
  X(clFlush, 46, 100, "", cl_int, 1, (cl_command_queue)) \
  X(clFinish, 47, 100, "", cl_int, 1, (cl_command_queue)) \
  X(clEnqueueReadBuffer, 48, 100, "", cl_int, 9, (cl_command_queue, cl_mem, cl_bool, size_t, size_t, void*, CLSHIM_EVENTS)) \
  X(clEnqueueWriteBuffer, 49, 100, "", cl_int, 9, (cl_command_queue, cl_mem, cl_bool, size_t, size_t, const void*, CLSHIM_EVENTS)) \
  X(clEnqueueCopyBuffer, 50, 100, "", cl_int, 9, (cl_command_queue, cl_mem, cl_mem, size_t, size_t, size_t, CLSHIM_EVENTS)) \
  X(clEnqueueReadImage, 51, 100, "", cl_int, 11, (cl_command_queue, cl_mem, cl_bool, const size_t*, const size_t*, size_t, size_t, void*, CLSHIM_EVENTS)) \
  X(clEnqueueWriteImage, 52, 100, "", cl_int, 11, (cl_command_queue, cl_mem, cl_bool, const size_t*, const size_t*, size_t, size_t, const void*, CLSHIM_EVENTS)) \
  X(clEnqueueCopyImage, 53, 100, "", cl_int, 9, (cl_command_queue, cl_mem, cl_mem, const size_t*, const size_t*, const size_t*, CLSHIM_EVENTS)) \
  X(clEnqueueCopyImageToBuffer, 54, 100, "", cl_int, 9, (cl_command_queue, cl_mem, cl_mem, const size_t*, const size_t*, size_t, CLSHIM_EVENTS)) \
  X(clEnqueueCopyBufferToImage, 55, 100, "", cl_int, 9, (cl_command_queue, cl_mem, cl_mem, size_t, const size_t*, const size_t*, CLSHIM_EVENTS)) \
  X(clEnqueueMapBuffer, 56, 100, "", void*, 10, (cl_command_queue, cl_mem, cl_bool, cl_map_flags, size_t, size_t, CLSHIM_EVENTS, cl_int*)) \
  X(clEnqueueMapImage, 57, 100, "", void*, 12, (cl_command_queue, cl_mem, cl_bool, cl_map_flags, const size_t*, const size_t*, size_t*, size_t*, CLSHIM_EVENTS, cl_int*)) \
  X(clEnqueueUnmapMemObject, 58, 100, "", cl_int, 6, (cl_command_queue, cl_mem, void*, CLSHIM_EVENTS)) \
  X(clEnqueueNDRangeKernel, 59, 100, "", cl_int, 9, (cl_command_queue, cl_kernel, cl_uint, const size_t*, const size_t*, const size_t*, CLSHIM_EVENTS)) \
  X(clEnqueueTask, 60, 100, "", cl_int, 5, (cl_command_queue, cl_kernel, CLSHIM_EVENTS)) \
  X(clEnqueueNativeKernel, 61, 100, "", cl_int, 10, (cl_command_queue, void (CL_CALLBACK*)(void*), void*, size_t, cl_uint, const cl_mem*, const void**, CLSHIM_EVENTS)) \
  X(clEnqueueMarker, 62, 100, "", cl_int, 2, (cl_command_queue, cl_event*)) \
  X(clEnqueueWaitForEvents, 63, 100, "", cl_int, 3, (cl_command_queue, cl_uint, const cl_event*)) \
  X(clEnqueueBarrier, 64, 100, "", cl_int, 1, (cl_command_queue)) \
  X(clGetExtensionFunctionAddress, 65, 100, "", void*, 1, (const char*)) \
  X(clCreateFromGLBuffer, 66, 100, "cl_khr_gl_sharing", cl_mem, 4, (cl_context, cl_mem_flags, cl_uint, cl_int*)) \
  X(clCreateFromGLTexture2D, 67, 100, "cl_khr_gl_sharing", cl_mem, 6, (cl_context, cl_mem_flags, cl_uint, cl_int, cl_uint, cl_int*)) \
  X(clCreateFromGLTexture3D, 68, 100, "cl_khr_gl_sharing", cl_mem, 6, (cl_context, cl_mem_flags, cl_uint, cl_int, cl_uint, cl_int*)) \
  X(clCreateFromGLRenderbuffer, 69, 100, "cl_khr_gl_sharing", cl_mem, 4, (cl_context, cl_mem_flags, cl_uint, cl_int*)) \
  X(clGetGLObjectInfo, 70, 100, "cl_khr_gl_sharing", cl_int, 3, (cl_mem, cl_uint*, cl_uint*)) \
  X(clGetGLTextureInfo, 71, 100, "cl_khr_gl_sharing", cl_int, 5, (cl_mem, cl_uint, CLSHIM_ANSWER)) \
  X(clEnqueueAcquireGLObjects, 72, 100, "cl_khr_gl_sharing", cl_int, 6, (cl_command_queue, cl_uint, const cl_mem*, CLSHIM_EVENTS)) \
  X(clEnqueueReleaseGLObjects, 73, 100, "cl_khr_gl_sharing", cl_int, 6, (cl_command_queue, cl_uint, const cl_mem*, CLSHIM_EVENTS)) \
  X(clGetGLContextInfoKHR, 74, 100, "cl_khr_gl_sharing", cl_int, 5, (const cl_context_properties*, cl_uint, CLSHIM_ANSWER)) \
  X(clSetEventCallback, 81, 110, "", cl_int, 4, (cl_event, cl_int, void (CL_CALLBACK*)(cl_event, cl_int, void*), void*)) \
  X(clCreateSubBuffer, 82, 110, "", cl_mem, 5, (cl_mem, cl_mem_flags, cl_uint, const void*, cl_int*)) \
  X(clSetMemObjectDestructorCallback, 83, 110, "", cl_int, 3, (cl_mem, void (CL_CALLBACK*)(cl_mem, void*), void*)) \
  X(clCreateUserEvent, 84, 110, "", cl_event, 2, (cl_context, cl_int*)) \
  X(clSetUserEventStatus, 85, 110, "", cl_int, 2, (cl_event, cl_int)) \
  X(clEnqueueReadBufferRect, 86, 110, "", cl_int, 14, (cl_command_queue, cl_mem, cl_bool, const size_t*, const size_t*, const size_t*, size_t, size_t, size_t, size_t, void*, CLSHIM_EVENTS)) \
  X(clEnqueueWriteBufferRect, 87, 110, "", cl_int, 14, (cl_command_queue, cl_mem, cl_bool, const size_t*, const size_t*, const size_t*, size_t, size_t, size_t, size_t, const void*, CLSHIM_EVENTS)) \
  X(clEnqueueCopyBufferRect, 88, 110, "", cl_int, 13, (cl_command_queue, cl_mem, cl_mem, const size_t*, const size_t*, const size_t*, size_t, size_t, size_t, size_t, CLSHIM_EVENTS)) \
  X(clCreateSubDevicesEXT, 89, 110, "cl_ext_device_fission", cl_int, 5, (cl_device_id, const cl_ulong*, cl_uint, cl_device_id*, cl_uint*)) \
  X(clRetainDeviceEXT, 90, 110, "cl_ext_device_fission", cl_int, 1, (cl_device_id)) \
  X(clReleaseDeviceEXT, 91, 110, "cl_ext_device_fission", cl_int, 1, (cl_device_id)) \
  X(clCreateEventFromGLsyncKHR, 92, 110, "cl_khr_gl_event", cl_event, 3, (cl_context, struct __GLsync*, cl_int*)) \
  X(clCreateSubDevices, 93, 120, "", cl_int, 5, (cl_device_id, const intptr_t*, cl_uint, cl_device_id*, cl_uint*)) \
  X(clRetainDevice, 94, 120, "", cl_int, 1, (cl_device_id)) \
  X(clReleaseDevice, 95, 120, "", cl_int, 1, (cl_device_id)) \
  X(clCreateImage, 96, 120, "", cl_mem, 6, (cl_context, cl_mem_flags, const cl_image_format*, const struct _cl_image_desc*, void*, cl_int*)) \
  X(clCreateProgramWithBuiltInKernels, 97, 120, "", cl_program, 5, (cl_context, cl_uint, const cl_device_id*, const char*, cl_int*)) \
  X(clCompileProgram, 98, 120, "", cl_int, 9, (cl_program, cl_uint, const cl_device_id*, const char*, cl_uint, const cl_program*, const char**, void (CL_CALLBACK*)(cl_program, void*), void*)) \
  X(clLinkProgram, 99, 120, "", cl_program, 9, (cl_context, cl_uint, const cl_device_id*, const char*, cl_uint, const cl_program*, void (CL_CALLBACK*)(cl_program, void*), void*, cl_int*)) \
  X(clUnloadPlatformCompiler, 100, 120, "", cl_int, 1, (cl_platform_id)) \
  X(clGetKernelArgInfo, 101, 120, "", cl_int, 6, (cl_kernel, cl_uint, cl_uint, CLSHIM_ANSWER)) \
  X(clEnqueueFillBuffer, 102, 120, "", cl_int, 9, (cl_command_queue, cl_mem, const void*, size_t, size_t, size_t, CLSHIM_EVENTS)) \
  X(clEnqueueFillImage, 103, 120, "", cl_int, 8, (cl_command_queue, cl_mem, const void*, const size_t*, const size_t*, CLSHIM_EVENTS)) \
  X(clEnqueueMigrateMemObjects, 104, 120, "", cl_int, 7, (cl_command_queue, cl_uint, const cl_mem*, cl_bitfield, CLSHIM_EVENTS)) \
  X(clEnqueueMarkerWithWaitList, 105, 120, "", cl_int, 4, (cl_command_queue, CLSHIM_EVENTS)) \
  X(clEnqueueBarrierWithWaitList, 106, 120, "", cl_int, 4, (cl_command_queue, CLSHIM_EVENTS)) \
  X(clGetExtensionFunctionAddressForPlatform, 107, 120, "", void*, 2, (cl_platform_id, const char*)) \
  X(clCreateFromGLTexture, 108, 120, "cl_khr_gl_sharing", cl_mem, 6, (cl_context, cl_mem_flags, cl_uint, cl_int, cl_uint, cl_int*)) \
  X(clCreateFromEGLImageKHR, 119, 100, "cl_khr_egl_image", cl_mem, 6, (cl_context, void*, void*, cl_mem_flags, const intptr_t*, cl_int*)) \
  X(clEnqueueAcquireEGLObjectsKHR, 120, 100, "cl_khr_egl_image", cl_int, 6, (cl_command_queue, cl_uint, const cl_mem*, CLSHIM_EVENTS)) \
  X(clEnqueueReleaseEGLObjectsKHR, 121, 100, "cl_khr_egl_image", cl_int, 6, (cl_command_queue, cl_uint, const cl_mem*, CLSHIM_EVENTS)) \
  X(clCreateEventFromEGLSyncKHR, 122, 100, "cl_khr_egl_event", cl_event, 4, (cl_context, void*, void*, cl_int*)) \
  X(clCreateCommandQueueWithProperties, 123, 200, "", cl_command_queue, 4, (cl_context, cl_device_id, const cl_ulong*, cl_int*)) \
  X(clCreatePipe, 124, 200, "", cl_mem, 6, (cl_context, cl_mem_flags, cl_uint, cl_uint, const intptr_t*, cl_int*)) \
  X(clGetPipeInfo, 125, 200, "", cl_int, 5, (cl_mem, cl_uint, CLSHIM_ANSWER)) \
  X(clSVMAlloc, 126, 200, "", void*, 4, (cl_context, cl_bitfield, size_t, cl_uint)) \
  X(clSVMFree, 127, 200, "", void, 2, (cl_context, void*)) \
  X(clEnqueueSVMFree, 128, 200, "", cl_int, 8, (cl_command_queue, cl_uint, void**, void (CL_CALLBACK*)(cl_command_queue, cl_uint, void**, void*), void*, CLSHIM_EVENTS)) \
  X(clEnqueueSVMMemcpy, 129, 200, "", cl_int, 8, (cl_command_queue, cl_bool, void*, const void*, size_t, CLSHIM_EVENTS)) \
  X(clEnqueueSVMMemFill, 130, 200, "", cl_int, 8, (cl_command_queue, void*, const void*, size_t, size_t, CLSHIM_EVENTS)) \
  X(clEnqueueSVMMap, 131, 200, "", cl_int, 8, (cl_command_queue, cl_bool, cl_map_flags, void*, size_t, CLSHIM_EVENTS)) \
  X(clEnqueueSVMUnmap, 132, 200, "", cl_int, 5, (cl_command_queue, void*, CLSHIM_EVENTS)) \
  X(clCreateSamplerWithProperties, 133, 200, "", cl_sampler, 3, (cl_context, const cl_ulong*, cl_int*)) \
  X(clSetKernelArgSVMPointer, 134, 200, "", cl_int, 3, (cl_kernel, cl_uint, const void*)) \
  X(clSetKernelExecInfo, 135, 200, "", cl_int, 4, (cl_kernel, cl_uint, size_t, const void*)) \
  X(clGetKernelSubGroupInfoKHR, 136, 200, "cl_khr_subgroups", cl_int, 8, (cl_kernel, cl_device_id, cl_uint, size_t, const void*, CLSHIM_ANSWER)) \
  X(clCloneKernel, 137, 210, "", cl_kernel, 2, (cl_kernel, cl_int*)) \
  X(clCreateProgramWithIL, 138, 210, "", cl_program, 4, (cl_context, const void*, size_t, cl_int*)) \
  X(clEnqueueSVMMigrateMem, 139, 210, "", cl_int, 8, (cl_command_queue, cl_uint, const void**, const size_t*, cl_bitfield, CLSHIM_EVENTS)) \
  X(clGetDeviceAndHostTimer, 140, 210, "", cl_int, 3, (cl_device_id, cl_ulong*, cl_ulong*)) \
  X(clGetHostTimer, 141, 210, "", cl_int, 2, (cl_device_id, cl_ulong*)) \
  X(clGetKernelSubGroupInfo, 142, 210, "", cl_int, 8, (cl_kernel, cl_device_id, cl_uint, size_t, const void*, CLSHIM_ANSWER)) \
  X(clSetDefaultDeviceCommandQueue, 143, 210, "", cl_int, 3, (cl_context, cl_device_id, cl_command_queue)) \
  X(clSetProgramReleaseCallback, 144, 220, "", cl_int, 3, (cl_program, void (CL_CALLBACK*)(cl_program, void*), void*)) \
  X(clSetProgramSpecializationConstant, 145, 220, "", cl_int, 4, (cl_program, cl_uint, size_t, const void*)) \
  X(clCreateBufferWithProperties, 146, 300, "", cl_mem, 6, (cl_context, const cl_ulong*, cl_mem_flags, size_t, void*, cl_int*)) \
  X(clCreateImageWithProperties, 147, 300, "", cl_mem, 7, (cl_context, const cl_ulong*, cl_mem_flags, const cl_image_format*, const struct _cl_image_desc*, void*, cl_int*)) \
  X(clSetContextDestructorCallback, 148, 300, "", cl_int, 3, (cl_context, void (CL_CALLBACK*)(cl_context, void*), void*)) \
  X(clGetKernelSuggestedLocalWorkSize, 149, 310, "", cl_int, 6, (cl_command_queue, cl_kernel, cl_uint, const size_t*, const size_t*, size_t*))
/* clang-format on */

#endif
