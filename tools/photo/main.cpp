#include <clshim/clshim.h>

#include <filesystem>
#include <set>

#include "common/command_line.hpp"
#include "common/terminal.hpp"
#include "photo/darkroom.hpp"

namespace photo {
namespace {

namespace fs = std::filesystem;
using tools::as_text;

enum ExitStatus { kDone = 0, kSomeFailed = 1 };

struct Options {
  std::vector<std::string> paths;
  Adjustments adjustments;
  std::string device;
  std::size_t tile = 1024;
  int quality = 92;
  bool shows_timings = false;
  bool writes_chart = false;
};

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

void describe(CLI::App& app, Options& options) {
  Adjustments& wish = options.adjustments;
  app.option_defaults()->always_capture_default();
  tools::add_version_flag(app);
  app.add_option("paths", options.paths, "IN OUT, or IN... FOLDER")->required()->default_str("");
  app.add_option("--exposure", wish.exposure, "In stops")->check(between(-10, 10));
  app.add_option("--white-balance", wish.white_balance, "Gains R,G,B")
      ->delimiter(',')
      ->check(between(0.1F, 10))
      ->default_str("1,1,1");
  app.add_option("--contrast", wish.contrast, "Around middle grey; 1 changes nothing")->check(between(0.25F, 4));
  app.add_option("--saturation", wish.saturation, "0 is grey; 1 changes nothing")->check(between(0, 4));
  app.add_option("--sharpen", wish.sharpen, "Amount of the unsharp mask; 0 is off")->check(between(0, 5));
  app.add_option("--radius", wish.radius, "Of the unsharp mask, in pixels")->check(between(0.3F, 20));
  app.add_option("--quality", options.quality, "Of JPEG output")->check(CLI::Range(1, 100));
  app.add_option("--device", options.device, "A selector such as gpu,-intel, or none for no OpenCL");
  app.add_option("--tile", options.tile, "The side of a tile, in pixels")->check(CLI::Range(16, 16384));
  app.add_flag("--timings", options.shows_timings, "Print the time of each stage");
  app.add_flag("--chart", options.writes_chart, "Only write a test chart to the one path");
  app.footer("Exit status: 0 all written, 1 some file failed, 2 bad usage.");
  app.callback([&options] {
    std::error_code ignored;
    if (options.writes_chart != (options.paths.size() == 1)) {
      throw CLI::ValidationError("give IN and OUT, or --chart and OUT");
    }
    if (options.paths.size() > 2 && !fs::is_directory(options.paths.back(), ignored)) {
      throw CLI::ValidationError(options.paths.back(),
                                 "with several inputs, the last path must be a folder that exists");
    }
  });
}

// Messages, and on a terminal a progress bar below them.
class Console {
 public:
  void progress(double fraction) {
    constexpr std::size_t kWidth = 40;
    const auto filled = static_cast<std::size_t>(fraction * kWidth);
    if (!has_bar_) return;
    std::fprintf(stderr, "\r[%s%s] %3.0f%%", std::string(filled, '#').c_str(),
                 std::string(kWidth - filled, ' ').c_str(), fraction * 100);
  }
  void say(std::FILE* stream, const std::string& line) const {
    if (has_bar_) std::fputs("\r\x1b[K", stderr);
    std::fprintf(stream, "%s%s\n", stream == stderr ? "clshim-photo: " : "", as_text(line).c_str());
    std::fflush(stream);
  }

 private:
  bool has_bar_ = tools::is_terminal(stderr);
};

// Neither an input nor an earlier result may be lost.
void claim(const std::string& output, const std::vector<std::string>& inputs, std::set<std::string>& written) {
  std::error_code ignored;
  for (const std::string& input : inputs) {
    if (fs::equivalent(input, output, ignored)) throw std::runtime_error("it is an input, and would be overwritten");
  }
  if (!written.insert(output).second) throw std::runtime_error("an earlier input has the same name");
}

int develop_all(const Options& options) {
  const std::vector<std::string> inputs(options.paths.begin(), options.paths.end() - 1);
  const fs::path destination = options.paths.back();
  Console console;
  Darkroom darkroom(options.device, options.tile,
                    [&](const std::string& why) { console.say(stderr, "using the CPU: " + why); });
  std::set<std::string> written;
  int status = kDone;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    std::error_code ignored;
    const std::string output =
        fs::is_directory(destination, ignored) ? destination / fs::path(inputs[i]).filename() : destination;
    const std::string* blamed = &inputs[i];
    try {
      Timings timings;
      Picture picture;
      timings.time("decode", [&] { picture = read_picture(inputs[i]); });
      blamed = &output;
      check_writable(picture, output);
      claim(output, inputs, written);
      darkroom.develop(picture, options.adjustments, timings, [&](double done) {
        console.progress((static_cast<double>(i) + done) / static_cast<double>(inputs.size()));
      });
      timings.time("encode", [&] { write_picture(picture, output, options.quality); });
      console.say(stdout, output + ": " + std::to_string(picture.width) + " x " + std::to_string(picture.height) +
                              ", on " + darkroom.engine_name());
      for (const auto& [stage, milliseconds] : timings.stages) {
        if (options.shows_timings) std::printf("  %-16s%10.1f ms\n", stage.c_str(), milliseconds);
      }
    } catch (const std::exception& error) {
      console.say(stderr, *blamed + ": " + error.what());
      status = kSomeFailed;
    }
  }
  return status;
}

int run(int argc, char** argv) {
  Options options;
  CLI::App app("Develops JPEG and PNG pictures, on OpenCL where that works.", "clshim-photo");
  describe(app, options);
  if (const auto status = tools::parse(app, argc, argv)) return *status;
  if (!options.writes_chart) return develop_all(options);
  write_picture(test_chart(1200, 800), options.paths[0], options.quality);
  return kDone;
}

}  // namespace
}  // namespace photo

int main(int argc, char** argv) try {
  clshim_run_helper();
  tools::log_through_spdlog();
  clshim_set_option("guard", "1");
  return photo::run(argc, argv);
} catch (const std::exception& error) {
  std::fprintf(stderr, "clshim-photo: %s\n", tools::as_text(error.what()).c_str());
  return photo::kSomeFailed;
}
