// What a helper does.
#include <algorithm>
#include <cstdlib>

#include "app/drivers/open.hpp"
#include "app/guard/trials.hpp"

namespace clshim_impl::guard {
namespace {

// ---- The job ----

void note_taken_signals(const std::vector<os::SignalHandler>& before, std::vector<Finding>& findings) {
  const std::vector<os::SignalHandler> after = os::signal_handlers();
  std::vector<std::string> taken;
  for (std::size_t i = 0; i < after.size(); ++i) {
    if (after[i].address != before[i].address) taken.emplace_back(after[i].signal);
  }
  for (Finding& finding : findings) {
    if (finding.verdict != Verdict::provides || taken.empty()) continue;
    finding.verdict = Verdict::provides_and_takes_signals;
    finding.add_fact("signals", join(taken, ", "));
  }
}

void do_job(const Job& job, TrialRunner run_instructed, bool runs_destructors) {
  os::become_worker(job.deadline);
  os::unset_variable(os::kJobVariable);  // not for programs that a driver starts
  // An application's own destructors must not run in a helper: they may save its settings. Those that drivers
  // register come later, and so run first.
  if (!runs_destructors) std::atexit(&os::finish_worker);
  const std::vector<os::SignalHandler> handlers = os::signal_handlers();
  TranscriptWriter transcript;
  if (job.room_for_trials > 0) {
    if (can_start_threads_for(job.room_for_trials)) transcript.finish({});
    return;
  }
  Report report = (job.instructions.empty() ? &run_trial : run_instructed)(job, transcript);
  if (job.checks_side_effects) note_taken_signals(handlers, report.findings);
  transcript.finish(report);
  if (job.checks_side_effects) transcript.take_step(Step::exit, {}, [] { std::exit(EXIT_SUCCESS); });
}

}  // namespace

void work_as_helper(const std::string& request, TrialRunner run_instructed, bool runs_destructors) {
  try {
    if (const std::optional<Job> job = decode_job(request)) do_job(*job, run_instructed, runs_destructors);
  } catch (...) {  // the parent sees a transcript without an end
  }
  os::finish_worker();
}

namespace {

// ---- The trial ----
// A trial loads as the application would, and then tries every device.

constexpr cl_int kAnswer = 42;
constexpr std::chrono::milliseconds kLinger{500};

Finding with_build_log(Finding failure, cl_program program, cl_device_id device) {
  constexpr std::size_t kMostBytes = 2000;  // the first errors are the cause
  const auto get_info = drivers::routes().clGetProgramBuildInfo;
  const std::string log = query_text(get_info, program, device, CL_PROGRAM_BUILD_LOG);
  if (trim(log).empty()) return failure;
  failure.verdict = Verdict::build_error;
  failure.add_fact("build_log", join(split_list(log, '\n'), " / ").substr(0, kMostBytes));
  return failure;
}

// What went wrong, or nothing. Releases nothing: the process ends right after.
std::optional<Finding> try_device(const core::Platform& tried, const DeviceReport& described, bool runs_kernel,
                                  Observer& observer) {
  const clshim_symbols& cl = drivers::routes();
  cl_platform_id platform = tried.found.id;
  cl_device_id device = described.handle;
  const std::string& name = described.name;
  Step step = Step::none;
  const auto begin = [&](Step next) { observer.announce(step = next, drivers::subject_of(tried)); };
  cl_int status = CL_SUCCESS;
  const auto failure = [&] {
    return Finding(drivers::subject_of(tried), Verdict::trial_error, step,
                   {{"device", name}, {"error", error_text(status)}});
  };

  begin(Step::create_context);
  const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform),
                                              0};
  cl_context context = cl.clCreateContext(properties, 1, &device, nullptr, nullptr, &status);
  if (status != CL_SUCCESS) return failure();
  cl_command_queue queue = cl.clCreateCommandQueue(context, device, 0, &status);
  if (status != CL_SUCCESS) return failure();
  if (!runs_kernel) return std::nullopt;
  // A device for precompiled or built-in kernels cannot be tried further.
  if (query_value<cl_bool>(cl.clGetDeviceInfo, device, CL_DEVICE_COMPILER_AVAILABLE) == CL_FALSE) return std::nullopt;

  begin(Step::build);
  const char* source = "__kernel void answer(__global int* out) { *out = 42; }";
  cl_program program = cl.clCreateProgramWithSource(context, 1, &source, nullptr, &status);
  if (status == CL_SUCCESS) status = cl.clBuildProgram(program, 1, &device, "", nullptr, nullptr);
  if (status != CL_SUCCESS) return with_build_log(failure(), program, device);
  cl_kernel kernel = cl.clCreateKernel(program, "answer", &status);
  if (status != CL_SUCCESS) return failure();

  begin(Step::run);
  cl_int answer = 0;
  const size_t one = 1;
  cl_mem buffer = cl.clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof answer, nullptr, &status);
  if (status == CL_SUCCESS) status = cl.clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
  if (status == CL_SUCCESS) {
    status = cl.clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &one, nullptr, 0, nullptr, nullptr);
  }
  if (status == CL_SUCCESS) {
    status = cl.clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof answer, &answer, 0, nullptr, nullptr);
  }
  if (status != CL_SUCCESS) return failure();
  if (answer != kAnswer) return Finding(drivers::subject_of(tried), Verdict::wrong_result, step, {{"device", name}});
  return std::nullopt;
}

void try_devices(const core::Platform& platform, const Job& job, PlatformReport& report, Journal& journal) {
  const Step last_step = drivers::subject_of(platform).is_repaired() ? Step::run : job.last_step;
  if (last_step < Step::create_context) return;
  for (DeviceReport& device : report.devices) {
    std::optional<Finding> failure;
    journal.survives_step(Step::create_context, drivers::subject_of(platform),
                          [&] { failure = try_device(platform, device, last_step == Step::run, journal); });
    if (!failure) continue;
    device.failure = detail_of(*failure);
    journal.findings.back() = *failure;  // in place of its "ok"
  }
}

}  // namespace

Report load_for_trial(const Job& job, TranscriptWriter& transcript, Journal& journal) {
  drivers::Opening opening;
  core::Owned<core::Loaded> result =
      core::open(opening.search_among(job.candidates, job.versions, journal, transcript), opening);
  if (result == nullptr) throw std::bad_alloc();
  core::install(std::move(result));
  opening.keep(transcript);
  Report report = filter::describe_loaded().value_or(Report());
  filter::add_functions(report);
  return report;
}

Report run_trial(const Job& job, TranscriptWriter& transcript) {
  Journal journal(&transcript);
  Report report = load_for_trial(job, transcript, journal);
  for (std::size_t p = 0; p < report.platforms.size(); ++p) {
    const core::Platform& platform = *core::loaded().platforms[p];
    drivers::report_on_devices(platform, journal);
    try_devices(platform, job, report.platforms[p], journal);
  }
  if (job.lingers) transcript.take_step(Step::idle, {}, [] { os::wait_for_driver_threads(kLinger); });
  report.findings = std::move(journal.findings);
  return report;
}

namespace {

// ---- The transcript ----
// The worker's half of the protocol.

std::int64_t now_ns() { return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count(); }

std::string device_line(const DeviceReport& device) {
  std::string text = "device\t";
  const auto add = [&](std::string_view field) { (text += line({field})).back() = '\t'; };
  for (const auto member : kDeviceTexts) add(device.*member);
  for (const auto flag : kDeviceFlags) add(digits(device.*flag));
  return text + line({digits(device.type), digits(device.memory), digits(device.api_version)});
}

}  // namespace

std::optional<Job> decode_job(std::string_view text) {
  const std::vector<Fields> all = records(text);
  if (all.empty() || all[0][0] != dialect()) return std::nullopt;
  Job job;
  job.versions = {number<Version>(all[0][1]), number<Version>(all[0][2])};
  job.candidates.library_was_chosen = all[0][3] == "1";
  job.last_step = enumerator<Step>(all[0][4]);
  job.deadline = std::chrono::milliseconds(number<std::uint32_t>(all[0][5]));
  job.checks_side_effects = all[0][6] == "1";
  job.lingers = all[0][7] == "1";
  job.instructions = all[0][8];
  job.room_for_trials = number<std::size_t>(all[0][9]);
  job.candidates.library_breaks_icd2 = all[0][10] == "1";
  job.candidates.keeps_order = all[0][11] == "1";
  job.candidates.repaired_at = number<std::size_t>(all[0][12]);
  for (const Fields& f : all) {
    if (f[0] == "library") job.candidates.libraries.push_back({Subject::Kind::library, f[1], f[2]});
    if (f[0] == "driver") job.candidates.drivers.push_back({Subject::Kind::driver, f[1], f[2]});
    if (f[0] == "driver") job.candidates.drivers.back().repair = enumerator<Subject::Repair>(f[3]);
  }
  return job;
}

TranscriptWriter::TranscriptWriter() : started_ns_(now_ns()) { os::send_to_parent(line({dialect()})); }

// At every step, since a driver may unload what it used. What the trial itself made, such as a compiled kernel, is
// no part of the driver.
void TranscriptWriter::note_loaded_files() {
  std::vector<std::string> loaded = {os::executable_path()};
  for (const os::LoadedLibrary& library : os::loaded_libraries()) loaded.push_back(library.file);
  for (const std::string& file : loaded) {
    if (std::find(files_.begin(), files_.end(), file) != files_.end()) continue;
    const os::FileInfo info = os::file_info(file);
    const bool is_new = info.modified_ns > started_ns_ && info.modified_ns <= now_ns();
    if (info.kind == os::FileKind::regular && !is_new) files_.push_back(file);
  }
}

void TranscriptWriter::take_step(Step step, const Subject& subject, Work work) {
  note_loaded_files();
  os::send_to_parent(line({"step", digits(step), subject.name}));
  work();
}

void TranscriptWriter::on_finding(const Finding& finding) {
  if (finding.verdict != Verdict::exception) return;
  os::send_to_parent(line({"exception", finding.fact("message")}));
  os::finish_worker();
}

void TranscriptWriter::finish(const Report& report) {
  note_loaded_files();
  std::string text = stamp_files(files_) + line({"origin", digits(report.origin), report.library});
  for (const Finding& f : report.findings) {
    const Subject& s = f.subject;
    text += line({"finding", digits(s.kind), s.name, s.library, s.file, name_of(f.verdict), digits(f.step),
                  digits(weight_of(f.verdict) != Weight::none), detail_of(f)});
    for (const auto& [name, value] : f.facts) text += line({"fact", name, value});
  }
  for (const PlatformReport& platform : report.platforms) {
    text +=
        line({"platform", platform.name, platform.vendor, platform.version, platform.file, digits(platform.seen_at)});
    for (const DeviceReport& device : platform.devices) text += device_line(device);
    for (const FunctionReport& support : platform.functions) {
      text += line({"function", digits(support.level), support.note, digits(support.added_queries)});
    }
  }
  os::send_to_parent(text + line({"end"}));
}

}  // namespace clshim_impl::guard
