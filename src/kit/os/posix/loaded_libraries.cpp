#include "kit/os/loaded_libraries.hpp"

#include <cstdint>

#include "kit/os/files.hpp"

#ifdef __APPLE__
#include <mach-o/dyld.h>
#else
#include <link.h>
#endif

namespace clshim_impl::os {

#ifdef __APPLE__
std::vector<LoadedLibrary> loaded_libraries() {
  std::vector<LoadedLibrary> libraries;
  for (std::uint32_t i = 1; const char* file = _dyld_get_image_name(i); ++i) libraries.push_back({file});
  return libraries;
}
#else
namespace {

std::string head_of(const dl_phdr_info& image) {
  for (std::size_t i = 0; i < image.dlpi_phnum; ++i) {
    const auto& segment = image.dlpi_phdr[i];
    if (segment.p_type != PT_LOAD || segment.p_offset != 0 || (segment.p_flags & PF_R) == 0) continue;
    // Whole pages are mapped, so a shorter segment can be read that far too.
    return {reinterpret_cast<const char*>(image.dlpi_addr + segment.p_vaddr), kLibraryHeadBytes};
  }
  return {};
}

struct Listing {
  std::vector<LoadedLibrary> libraries;
  bool is_past_program = false;
  bool lacks_memory = false;
};

// No exception may pass through the dynamic linker, which holds a lock meanwhile.
int add_image(dl_phdr_info* image, std::size_t /*size*/, void* to) {
  auto& listing = *static_cast<Listing*>(to);
  try {
    // The kernel's own library has a bare name, and no file.
    if (listing.is_past_program && image->dlpi_name != nullptr && !is_bare_name(image->dlpi_name)) {
      listing.libraries.push_back({image->dlpi_name, head_of(*image)});
    }
  } catch (const std::bad_alloc&) {
    listing.lacks_memory = true;
  }
  listing.is_past_program = true;
  return 0;
}

}  // namespace

std::vector<LoadedLibrary> loaded_libraries() {
  Listing listing;
  dl_iterate_phdr(&add_image, &listing);
  if (listing.lacks_memory) throw std::bad_alloc();
  return std::move(listing.libraries);
}
#endif

}  // namespace clshim_impl::os
