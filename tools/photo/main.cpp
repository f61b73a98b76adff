#include <clshim/clshim.h>

#include "common/command_line.hpp"
#include "common/terminal.hpp"
#include "photo/batch.hpp"
#include "photo/encoding.hpp"

namespace photo {
namespace {

namespace fs = std::filesystem;

enum ExitStatus { kDone = 0, kSomeFailed = 1 };

// Unlike CLI::Range, this refuses NaN.
CLI::Validator between(float least, float most) {
  const std::string range = (std::ostringstream() << least << " to " << most).str();
  const auto check = [=](const std::string& text) {
    float value = 0;
    return CLI::detail::lexical_cast(text, value) && value >= least && value <= most
               ? ""
               : text + " is not a number from " + range;
  };
  return {check, range};
}

void describe(CLI::App& app, Batch& batch, bool& writes_chart) {
  Adjustments& wish = batch.settings.adjustments;
  Equipment& equipment = batch.equipment;
  app.option_defaults()->always_capture_default();
  tools::add_version_flag(app);
  app.add_option("paths", batch.inputs, "IN OUT, or IN... FOLDER; with -o, only inputs")->default_str("");
  app.add_option("-o,--output", batch.destination, "The file to write, or a folder, which is made if need be");
  CLI::Option* const force =
      app.add_flag("-f,--force", batch.settings.may_replace, "Replace files that exist, except inputs");
  app.add_flag("-n,--no-clobber", "Replace no file, which is the default")->excludes(force);
  app.add_option("--exposure", wish.exposure, "In stops")->check(between(-10, 10));
  app.add_option("--white-balance", wish.white_balance, "Gains R,G,B")
      ->delimiter(',')
      ->check(between(0.1F, 10))
      ->default_str("1,1,1");
  app.add_option("--contrast", wish.contrast, "Around middle grey; 1 changes nothing")->check(between(0.25F, 4));
  app.add_option("--saturation", wish.saturation, "0 is grey; 1 changes nothing")->check(between(0, 4));
  app.add_option("--sharpen", wish.sharpen, "Amount of the unsharp mask; 0 is off")->check(between(0, 5));
  app.add_option("--radius", wish.radius, "Of the unsharp mask, in pixels")->check(between(0.3F, 20));
  app.add_option("--quality", batch.settings.jpeg_quality, "Of JPEG output")->check(CLI::Range(1, 100));
  app.add_option("--device", equipment.device,
                 "Wait for this device and use it: a selector such as gpu,-intel, or none for no OpenCL");
  app.add_flag("--require-device", equipment.requires_device, "Fail rather than use the CPU path");
  app.add_option("--jobs", batch.jobs, "The most pictures in memory at once")->check(CLI::Range(1, 4096));
  app.add_option("--tile", equipment.tile, "The side of a tile, in pixels")->check(CLI::Range(16, 16384));
  app.add_flag("--timings", batch.prints_timings, "Print the time of each stage");
  app.add_flag("--chart", writes_chart, "Only write a test chart to the one path");
  app.footer("Exit status: 0 all written, 1 some file failed, 2 bad usage.");
}

// Only -o makes a folder of a name that does not end in a slash. Without it, that is more likely a mistyped file.
void make_folder_if_meant(const std::string& destination, bool is_named) {
  std::error_code error;
  if (fs::is_directory(destination, error)) return;
  const Format format = format_of(destination);
  if (is_named && format == Format::other_picture) {
    throw CLI::ValidationError(destination,
                               "only .png, .jpg and .jpeg can be written; for a folder, end the name in /");
  }
  if (destination.back() != '/' && !(is_named && format == Format::none)) return;
  fs::create_directories(destination, error);
  if (error) throw CLI::ValidationError(destination, "cannot make this folder: " + error.message());
}

void settle_paths(Batch& batch, bool writes_chart) {
  const bool is_named = !batch.destination.empty();
  if (!is_named && !batch.inputs.empty()) {
    batch.destination = batch.inputs.back();
    batch.inputs.pop_back();
  }
  if (batch.destination.empty() || writes_chart != batch.inputs.empty())
    throw CLI::ValidationError("give IN and OUT, or --chart and OUT");
  if (batch.equipment.requires_device && batch.equipment.device == "none")
    throw CLI::ValidationError("--require-device does not go with --device none");
  if (!writes_chart) make_folder_if_meant(batch.destination, is_named);
  std::error_code error;
  if (batch.inputs.size() > 1 && !fs::is_directory(batch.destination, error)) {
    throw CLI::ValidationError(
        batch.destination, is_named ? "several inputs need a folder"
                                    : "with several inputs, the last path must be a folder that exists, or end in /");
  }
}

void write_chart(const Batch& batch) try {
  const Output output(batch.destination, batch.settings.may_replace);
  encode(test_chart(1200, 800), {}, batch.settings.jpeg_quality, output);
  output.commit();
} catch (const std::exception& error) {
  throw std::runtime_error(batch.destination + ": " + error.what());
}

int run(int argc, char** argv) {
  Batch batch;
  bool writes_chart = false;
  CLI::App app("Develops pictures into JPEG or PNG files, on a GPU where there is one.", "clshim-photo");
  describe(app, batch, writes_chart);
  app.callback([&] { settle_paths(batch, writes_chart); });
  if (const auto status = tools::parse(app, argc, argv)) return *status;
  batch.equipment.waits_for_device = app.count("--device") > 0 || batch.equipment.requires_device;
  start_libraries();
  if (!writes_chart) return develop_all(batch) ? kDone : kSomeFailed;
  write_chart(batch);
  return kDone;
}

}  // namespace
}  // namespace photo

int main(int argc, char** argv) try {
  clshim_run_helper();
  photo::clean_up_on_interrupt();
  tools::log_through_spdlog();
  clshim_set_option("guard", "1");
  return photo::run(argc, argv);
} catch (const std::exception& error) {
  std::fprintf(stderr, "clshim-photo: %s\n", tools::as_text(error.what()).c_str());
  return photo::kSomeFailed;
}
