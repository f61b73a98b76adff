// A trial loads as the application would, and then tries every device.
#include "app/guard/trial_run.hpp"

#include "app/drivers/installed.hpp"
#include "app/drivers/routes.hpp"
#include "app/filter/loaded_report.hpp"
#include "app/findings/words.hpp"
#include "app/os/processes.hpp"
#include "kit/queries.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::guard {
namespace {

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
  auto opened = std::make_unique<drivers::Opened>();
  drivers::open_candidates(*opened, job.candidates, job.versions, journal, transcript);
  drivers::install(std::move(opened), transcript);
  Report report = choice::describe_loaded().value_or(Report());
  choice::add_functions(report);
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

}  // namespace clshim_impl::guard
