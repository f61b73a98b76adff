// A fake as an ICD driver.
#include "behaviour.hpp"
#include "fake.hpp"
#include "objects.hpp"

FAKE_EXPORT cl_int CL_API_CALL clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint object_count,
                                                          const cl_mem* objects, cl_mem_migration_flags flags,
                                                          cl_uint count, const cl_event* list, cl_event* event) {
  return fake::functions.clEnqueueMigrateMemObjects(queue, object_count, objects, flags, count, list, event);
}

FAKE_EXPORT void* CL_API_CALL clGetExtensionFunctionAddress(const char* name) {
  if (!fake::setting("shows_export").empty()) {
    void** const table = fake::world()[fake::world().platform].table;
    table[function_of(clshim_impl::Fn::clEnqueueMigrateMemObjects).slot] =
        reinterpret_cast<void*>(&clEnqueueMigrateMemObjects);
  }
  return fake::look_up(name);
}
