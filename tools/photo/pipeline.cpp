#include "photo/pipeline.hpp"

#include <regex>
#include <shared_mutex>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "photo/encoding.hpp"
#include "photo/jpeg_pixels.hpp"
#include "photo/memory_share.hpp"
#include "photo/working_space.hpp"

namespace photo {
namespace {

using vips::VImage;

// The factor is rounded up from what libvips was measured to take.
std::uint64_t bytes_for_bands(const VImage& image, const Equipment& equipment) {
  return std::uint64_t{8} * VIPS_IMAGE_SIZEOF_LINE(image.get_image()) *
         Development::band_height(equipment, image.width());
}

bool is_alpha_opaque(const VImage& image) {
  return image[image.bands() - 1].min() == (image.format() == VIPS_FORMAT_UCHAR ? 255 : 65535);
}

Outcome run_pipeline(const PictureFile& file, const Output& output, const Settings& settings, Darkroom& darkroom) {
  Warnings warnings;
  const WarningCollector of_libraries(warnings);
  std::optional<MemoryShare> share;  // these two end after the images
  std::optional<JpegPixels> jpeg;
  VImage original = file.open();
  if (output.is_jpeg() && std::max(original.width(), original.height()) > JPEG_MAX_DIMENSION) {
    throw std::runtime_error("JPEG cannot hold more than 65500 pixels on a side; write a PNG file");
  }
  if (file.format == "jpeg") original = jpeg.emplace(file.path).with_header(original);
  share.emplace(bytes_for_bands(original, darkroom.equipment) +
                (jpeg ? jpeg->bytes_held() : file.bytes_held(original)));
  if (output.is_jpeg() && original.has_alpha() && !is_alpha_opaque(file.open())) {
    throw std::runtime_error("JPEG cannot hold this picture's transparency; write a PNG file");
  }
  file.warn_of_dropped_parts(original, warnings);
  const Profile profile = settle_profile(file, original, warnings);
  const Metadata metadata = metadata_to_keep(file, original, warnings);
  const WorkingSpace space(original, profile);
  const VImage working = space.enter();

  Adjustments wish = settings.adjustments;
  if (space.is_grey()) wish.white_balance = {1, 1, 1};
  Development step(darkroom, Recipe(wish, space.luminances, working.bands(), vips_format_sizeof(working.format())),
                   warnings);
  try {
    const VImage result = space.leave(step.of(working));
    step.timings.time("with encoding", [&] { encode(result, metadata, settings.jpeg_quality, output); });
  } catch (const vips::VError&) {
    if (!step.failure) throw;
  }
  if (step.failure) std::rethrow_exception(step.failure);
  if (jpeg && jpeg->has_stray_bytes) warnings.insert("it has stray bytes among its pixels, and may be damaged");
  return {"", warnings, original.width(), original.height(), step.device_name, step.timings};
}

// libvips has one text of errors for all threads. So a picture that fails is tried again alone, to learn its own cause.
Outcome run_or_find_cause(const PictureFile& file, const Output& output, const Settings& settings, Darkroom& darkroom) {
  static std::shared_mutex libvips_errors;
  try {
    const std::shared_lock among_others(libvips_errors);
    return run_pipeline(file, output, settings, darkroom);
  } catch (const vips::VError&) {
    const std::unique_lock alone(libvips_errors);
    vips_error_clear();
    std::filesystem::resize_file(output.file().path(), 0);
    return run_pipeline(file, output, settings, darkroom);
  }
}

std::string without(std::string text, const std::string& part) {
  for (std::size_t at = 0; !part.empty() && (at = text.find(part, at)) != std::string::npos;)
    text.erase(at, part.size());
  return text;
}

// libvips gives a line for each of its layers, the deepest first. The system's own words follow a failed write.
std::string explain(const vips::VError& error, const std::string& opened_path, const std::string& input,
                    const std::string& output) {
  const std::string text = error.what();
  const std::string searched = without(text, opened_path);  // a folder may be called "memory-card"
  std::smatch found;
  const auto says = [&](const char* pattern) {
    return std::regex_search(searched, found, std::regex(pattern, std::regex::icase));
  };
  if (says(": write error\nunix error: (.*)")) return output + ": cannot write it: " + found.str(1);
  const std::string words = text.empty() ? "" : " (" + text.substr(0, text.find('\n')) + ')';
  if (says("memory|alloc|no space for|thread")) return input + ": there is not enough memory for it" + words;
  if (says("support|implement|configured|limit|too (large|big)")) return input + ": it is not supported" + words;
  return input + ": it is truncated or damaged" + words;
}

}  // namespace

void start_libraries() {
#ifdef __GLIBC__
  // Blocks of this size go back to the system when they are freed. Otherwise glibc keeps a finished picture's memory
  // for the thread that decoded it, and pictures add up although they take turns.
  mallopt(M_MMAP_THRESHOLD, 128 * 1024);
#endif
  if (VIPS_INIT("clshim-photo") != 0) throw vips::VError();
  vips_concurrency_set(1);  // pictures run side by side, and a decoder cannot be shared
  vips_cache_set_max(0);
  take_over_warnings();
  cmsSetLogErrorHandler(nullptr);  // a profile that fails gets a warning of its own
}

Outcome develop_file(const std::string& input, const std::string& output, const Settings& settings,
                     Darkroom& darkroom) {
  const std::string* blamed = &output;
  std::string opened_path;
  try {
    Output result(output, settings.may_replace);
    blamed = &input;
    Warnings ignored;  // the decoder reads the header again, and then gives the same warnings
    const WarningCollector of_header(ignored);
    const PictureFile file(input);
    opened_path = file.path;
    Outcome outcome = run_or_find_cause(file, result, settings, darkroom);
    blamed = &output;
    result.commit();
    return outcome;
  } catch (const vips::VError& error) {
    return {explain(error, opened_path, input, output)};
  } catch (const std::bad_alloc&) {
    return {input + ": there is not enough memory for it"};
  } catch (const std::exception& error) {
    return {*blamed + ": " + error.what()};
  }
}

}  // namespace photo
