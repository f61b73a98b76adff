#include "photo/batch.hpp"

#include <set>
#include <utility>

#include "common/terminal.hpp"
#include "photo/job.hpp"
#include "photo/output.hpp"

namespace photo {
namespace {

namespace fs = std::filesystem;
using tools::as_text;

// Messages, and on a terminal a progress bar below them.
class Console {
 public:
  void progress(double fraction) const {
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

std::vector<Job> plan(const Batch& batch) {
  std::error_code ignored;
  const fs::path destination = batch.destination;
  const bool is_folder = fs::is_directory(destination, ignored);
  std::vector<Job> jobs(batch.inputs.size());
  std::set<std::string> outputs;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    Job& job = jobs[i];
    protect_input(job.input = batch.inputs[i]);
    job.output = is_folder ? destination / fs::path(job.input).filename() : destination;
    if (!outputs.insert(job.output).second) job.error = job.output + ": an earlier input has the same name";
  }
  return jobs;
}

void print_timings(const Timings& timings) {
  for (const auto& [stage, milliseconds] : timings.stages)
    std::printf("  %-16s%10.1f ms\n", stage.c_str(), milliseconds);
}

}  // namespace

bool develop_all(const Batch& batch) {
  Darkroom darkroom(batch.adjustments, batch.equipment);
  Workshop workshop{darkroom, batch.jpeg_quality, !batch.keeps_existing};
  std::vector<Job> jobs = plan(batch);
  std::vector<std::packaged_task<void()>> tasks(jobs.size());
  std::vector<std::future<void>> ends(jobs.size());
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    tasks[i] = std::packaged_task<void()>([&, i] { jobs[i].run(workshop); });
    ends[i] = tasks[i].get_future();
  }
  std::atomic<std::size_t> next{0};
  std::vector<std::future<void>> workers(std::min(batch.jobs, jobs.size()));
  for (std::future<void>& worker : workers) {
    worker = std::async(std::launch::async, [&] {
      for (std::size_t i = next++; i < tasks.size(); i = next++) tasks[i]();
    });
  }

  const Console console;
  std::size_t written = 0;
  bool has_explained = batch.equipment.device == "none";
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    const Job& job = jobs[i];
    const auto show = [&](double part) {
      console.progress((static_cast<double>(i) + part) / static_cast<double>(jobs.size()));
    };
    while (ends[i].wait_for(std::chrono::milliseconds(100)) != std::future_status::ready) show(job.fraction);
    ends[i].get();
    show(1);
    for (const std::string& warning : job.warnings) console.say(stderr, warning);
    if (!job.error.empty()) {
      console.say(stderr, job.error);
      continue;
    }
    if (!job.is_on_device && !std::exchange(has_explained, true))
      console.say(stderr, "using the CPU: " + darkroom.why_the_cpu());
    console.say(stdout, job.output + ": " + std::to_string(job.width) + " x " + std::to_string(job.height) + ", on " +
                            (job.is_on_device ? darkroom.device_name() : "the CPU"));
    if (written++ == 0 && batch.equipment.times_commands) print_timings(darkroom.start_timings());
    if (batch.equipment.times_commands) print_timings(job.timings);
  }
  return written == jobs.size();
}

}  // namespace photo
