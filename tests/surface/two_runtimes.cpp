// Exceptions of the host, of a driver and of the library's own C++ runtime, in one process.
#include <clshim/clshim.h>
#include <sys/resource.h>

#include <cstdio>
#include <cstdlib>
#include <stdexcept>

namespace {

void* volatile kept = nullptr;

// Leaves none for the exception itself.
void use_up_memory() {
  const rlimit none{0, 0};
  setrlimit(RLIMIT_AS, &none);
  for (size_t size = 1024; size > 0; size -= 8) {
    while ((kept = std::malloc(size)) != nullptr) {
    }
  }
}

}  // namespace

int main() {
  clshim_set_option("recover", "0");
  try {
    throw std::out_of_range("the host's own");
  } catch (const std::logic_error&) {
    std::printf("status: %d, ", clshim_get_status());
  }
  std::printf("uncaught: %d, ", std::uncaught_exceptions());
  use_up_memory();
  std::printf("no memory: %d\n", clshim_pick_devices("gpu", 0, nullptr, nullptr, nullptr));
}
