// The calls that take property lists, and the older ones that they replace.
#include <algorithm>
#include <initializer_list>

#include "core/fallback/fallbacks.hpp"

namespace clshim_impl::core {
namespace {

constexpr cl_ulong kHostQueueBits = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;
constexpr cl_ulong kDeviceQueueBits = CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT;

struct Property {
  cl_ulong key;
  cl_ulong* value;
};

// False for an unknown or a repeated key: dropping it would change the call's meaning.
bool read_properties(const cl_ulong* list, std::initializer_list<Property> known) {
  unsigned seen = 0;
  for (; list != nullptr && list[0] != 0; list += 2) {
    const auto* match = std::find_if(known.begin(), known.end(), [&](const Property& p) { return p.key == list[0]; });
    const unsigned bit = 1U << (match - known.begin());
    if (match == known.end() || (seen & bit) != 0) return false;
    seen |= bit;
    *match->value = list[1];
  }
  return true;
}

}  // namespace

cl_command_queue create_queue(const Driver& cl, cl_context context, cl_device_id device,
                              cl_command_queue_properties bits, cl_int* errcode) {
  if ((bits & kDeviceQueueBits) != 0) return fail<cl_command_queue>(CL_INVALID_VALUE, errcode);
  const cl_ulong list[] = {CL_QUEUE_PROPERTIES, bits, 0};
  return cl.native.clCreateCommandQueueWithProperties(context, device, bits != 0 ? list : nullptr, errcode);
}

cl_command_queue create_queue_with_properties(const Driver& cl, cl_context context, cl_device_id device,
                                              const cl_ulong* list, cl_int* errcode) {
  if (cl.create_queue_khr != nullptr) return cl.create_queue_khr(context, device, list, errcode);
  constexpr cl_ulong kNoSize = ~cl_ulong{0};
  cl_ulong bits = 0;
  cl_ulong size = kNoSize;
  const bool is_sound = read_properties(list, {{CL_QUEUE_PROPERTIES, &bits}, {CL_QUEUE_SIZE, &size}});
  if (is_sound && (bits & CL_QUEUE_ON_DEVICE) != 0 && (bits & ~(kDeviceQueueBits | kHostQueueBits)) == 0) {
    return fail<cl_command_queue>(CL_INVALID_QUEUE_PROPERTIES, errcode);
  }
  if (!is_sound || size != kNoSize || (bits & ~kHostQueueBits) != 0) {
    return fail<cl_command_queue>(CL_INVALID_VALUE, errcode);
  }
  return cl.native.clCreateCommandQueue(context, device, bits, errcode);
}

cl_sampler create_sampler(const Driver& cl, cl_context context, cl_bool normalized, cl_addressing_mode addressing,
                          cl_filter_mode filter, cl_int* errcode) {
  const cl_ulong list[] = {CL_SAMPLER_NORMALIZED_COORDS,
                           normalized,
                           CL_SAMPLER_ADDRESSING_MODE,
                           addressing,
                           CL_SAMPLER_FILTER_MODE,
                           filter,
                           0};
  return cl.native.clCreateSamplerWithProperties(context, list, errcode);
}

cl_sampler create_sampler_with_properties(const Driver& cl, cl_context context, const cl_ulong* list, cl_int* errcode) {
  cl_ulong normalized = CL_TRUE;
  cl_ulong addressing = CL_ADDRESS_CLAMP;
  cl_ulong filter = CL_FILTER_NEAREST;
  const bool is_sound = read_properties(list, {{CL_SAMPLER_NORMALIZED_COORDS, &normalized},
                                               {CL_SAMPLER_ADDRESSING_MODE, &addressing},
                                               {CL_SAMPLER_FILTER_MODE, &filter}});
  if (!is_sound || (normalized | addressing | filter) > CL_UINT_MAX) return fail<cl_sampler>(CL_INVALID_VALUE, errcode);
  return cl.native.clCreateSampler(context, static_cast<cl_bool>(normalized),
                                   static_cast<cl_addressing_mode>(addressing), static_cast<cl_filter_mode>(filter),
                                   errcode);
}

cl_mem create_buffer_with_properties(const Driver& cl, cl_context context, const cl_ulong* list, cl_mem_flags flags,
                                     size_t size, void* host, cl_int* errcode) {
  if (!read_properties(list, {})) return fail<cl_mem>(CL_INVALID_PROPERTY, errcode);
  return cl.call<Fn::clCreateBuffer>(context, flags, size, host, errcode);
}

cl_mem create_image_with_properties(const Driver& cl, cl_context context, const cl_ulong* list, cl_mem_flags flags,
                                    const cl_image_format* format, const cl_image_desc* description, void* host,
                                    cl_int* errcode) {
  if (!read_properties(list, {})) return fail<cl_mem>(CL_INVALID_PROPERTY, errcode);
  return cl.call<Fn::clCreateImage>(context, flags, format, description, host, errcode);
}

}  // namespace clshim_impl::core
