#include "objects.hpp"

#include <algorithm>
#include <utility>

#include "behaviour.hpp"
#include "core/functions.hpp"
#include "fake.hpp"

namespace fake {
namespace {

// As long as a real driver of that version would make it, and not a slot longer.
void** make_table() {
  const std::string version = setting("table", setting("version", "3.0").c_str());
  std::size_t length = version == "1.0"   ? 66
                       : version == "1.1" ? 89
                       : version == "1.2" ? 108
                       : version == "2.0" ? 136
                       : version == "2.1" ? 144
                       : version == "2.2" ? 146
                       : version == "3.0" ? 149
                                          : 150;
  if (setting("extensions").find("cl_khr_gl_sharing") != std::string::npos) {
    length = std::max<std::size_t>(length == 108 ? 109 : length, 75);
  }
  if (!setting("icd2").empty()) length = 32;
  void** table = allocate_before_guard_page(length);
  if (!setting("icd2").empty()) {
    table[0] =
        reinterpret_cast<void*>(static_cast<std::uintptr_t>(sizeof(void*) == 8 ? 0x4F50454E434C3331 : 0x434C3331));
    if (setting("icd2") != "half") table[31] = table[0];
    return table;
  }
  for (const clshim_impl::Function& function : clshim_impl::kFunctions) {
    if (function.slot < length && !is_null(function.name())) table[function.slot] = get(functions, function.id);
  }
  return table;
}

}  // namespace

World::World()
    : is_opaque(setting("handles") == "opaque"), is_fragile(!setting("fragile").empty()), table_(make_table()) {
  platform = static_cast<cl_platform_id>(add({}, kType<cl_platform_id>));
  if (!setting("twin").empty()) twin = static_cast<cl_platform_id>(add({}, kType<cl_platform_id>));
  for (const std::string& version : setting_list("devices", setting("version", "3.0").c_str())) {
    auto* const device = static_cast<cl_device_id>(add({}, kType<cl_device_id>));
    (*this)[device].version = version;
    (*this)[device].devices = {device};
    devices.push_back(device);
  }
}

void* World::add(Object object, cl_int type) {
  const std::lock_guard lock(mutex);
  object.table = table_;
  object.type = type;
  object.references = 1;
  objects_.push_back(std::move(object));
  void* handle = is_opaque ? reinterpret_cast<void*>(objects_.size()) : &objects_.back();
  handles_.insert(handle);
  return handle;
}

Object& World::operator[](const void* handle) {
  const std::lock_guard lock(mutex);
  return is_opaque ? objects_.at(reinterpret_cast<std::size_t>(handle) - 1)
                   : *static_cast<Object*>(const_cast<void*>(handle));
}

cl_int World::check(const char* function, const void* handle, cl_int type) {
  const std::lock_guard lock(mutex);
  const char* fault = handles_.count(handle) == 0       ? " got a foreign handle\n"
                      : (*this)[handle].type != type    ? " got a handle of another type\n"
                      : (*this)[handle].references <= 0 ? " got a released handle\n"
                                                        : nullptr;
  if (fault == nullptr) return CL_SUCCESS;
  misuses_.append(function).append(fault);
  return type;
}

void World::release(const char* function, const void* handle) {
  const std::lock_guard lock(mutex);
  Object& object = (*this)[handle];
  if (--object.references == 0 && object.is_in_use) misuses_.append(function).append(" came too early\n");
}

void World::finish_commands() {
  const std::lock_guard lock(mutex);
  for (Object& object : objects_) object.is_in_use = false;
  for (const auto& callback : std::exchange(callbacks_, {})) callback();
}

void World::call_at_end(cl_event event, const std::function<void()>& callback) {
  const std::lock_guard lock(mutex);
  (*this)[event].is_in_use ? callbacks_.push_back(callback) : callback();
}

int World::live_objects() {
  const std::lock_guard lock(mutex);
  const auto is_live = [](const Object& object) { return object.references > 0; };
  return static_cast<int>(std::count_if(objects_.begin(), objects_.end(), is_live));
}

std::string World::take_misuses() {
  const std::lock_guard lock(mutex);
  return std::exchange(misuses_, {});
}

World& world() {
  static auto* const instance = new World;
  return *instance;
}

}  // namespace fake

FAKE_EXPORT int fake_live_objects() { return fake::world().live_objects(); }

FAKE_EXPORT int fake_longest_chain() { return fake::world().longest_chain; }

// A line each. The text lasts until the next time.
FAKE_EXPORT const char* fake_take_misuses() {
  static auto* const taken = new std::string;
  return (*taken = fake::world().take_misuses()).c_str();
}
