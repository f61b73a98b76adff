#include "photo/batch.hpp"

#include <future>

#include "common/terminal.hpp"
#include "photo/output.hpp"

namespace photo {
namespace {

namespace fs = std::filesystem;

struct Job {
  std::string input;
  std::string output;
  std::packaged_task<Outcome()> work;
  std::future<Outcome> outcome;
};

void say(std::FILE* stream, const std::string& line) {
  std::fprintf(stream, "%s%s\n", stream == stderr ? "clshim-photo: " : "", tools::as_text(line).c_str());
  std::fflush(stream);
}

void print(const Timings& timings) {
  for (const auto& [stage, milliseconds] : timings.stages)
    std::printf("  %-16s%10.1f ms\n", stage.c_str(), milliseconds);
}

std::vector<Job> plan(const Batch& batch, Darkroom& darkroom) {
  std::error_code ignored;
  const bool is_folder = fs::is_directory(batch.destination, ignored);
  std::vector<Job> jobs(batch.inputs.size());
  std::set<std::string> outputs;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    Job& job = jobs[i];
    protect_input(job.input = batch.inputs[i]);
    fs::path name = fs::path(job.input).filename();
    if (format_of(name) != Format::jpeg && format_of(name) != Format::png) name.replace_extension(".png");
    job.output = is_folder ? (batch.destination / name).string() : batch.destination;
    const bool is_taken = !outputs.insert(job.output).second;
    job.work = std::packaged_task<Outcome()>([&, is_taken] {
      if (std::error_code unknown; fs::is_directory(job.input, unknown))
        return Outcome{job.input + ": it is a folder; name the pictures in it, as in " +
                       (fs::path(job.input) / "*.jpg").string()};
      if (is_taken) return Outcome{job.output + ": an earlier input has the same name"};
      return develop_file(job.input, job.output, batch.settings, darkroom);
    });
    job.outcome = job.work.get_future();
  }
  return jobs;
}

}  // namespace

bool develop_all(Batch batch) {
  const std::size_t at_once = std::min(batch.jobs, batch.inputs.size());
  batch.equipment.threads = std::max<std::size_t>(1, std::thread::hardware_concurrency() / at_once);
  batch.equipment.later_pictures = batch.inputs.size() - at_once;
  Darkroom darkroom(batch.equipment);
  std::vector<Job> jobs = plan(batch, darkroom);
  std::atomic<std::size_t> next{0};
  std::vector<std::future<void>> workers(at_once);
  for (std::future<void>& worker : workers) {
    worker = std::async(std::launch::async, [&] {
      for (std::size_t i = next++; i < jobs.size(); i = next++) jobs[i].work();
    });
  }

  bool is_all_written = true;
  bool has_explained = false;
  for (Job& job : jobs) {
    const Outcome outcome = job.outcome.get();
    for (const std::string& warning : outcome.warnings) say(stderr, job.input + ": warning: " + warning);
    if (!outcome.error.empty()) {
      say(stderr, outcome.error);
      is_all_written = false;
      continue;
    }
    const bool is_on_cpu = outcome.device_name.empty();
    const std::string why = is_on_cpu ? darkroom.why_the_cpu() : "";
    if (!why.empty() && !std::exchange(has_explained, true)) say(stderr, "using the CPU: " + why);
    say(stdout, job.output + ": " + std::to_string(outcome.width) + " x " + std::to_string(outcome.height) + ", on " +
                    (is_on_cpu ? "the CPU" : outcome.device_name + " (OpenCL)"));
    if (batch.prints_timings) print(outcome.timings);
  }
  const Timings of_start = darkroom.close();
  if (batch.prints_timings) print(of_start);
  return is_all_written;
}

}  // namespace photo
