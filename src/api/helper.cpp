// What a guard helper does: load as the application would, then run a kernel on every device.
#include "api/loader.hpp"
#include "base/errors.hpp"
#include "base/query.hpp"
#include "guard/protocol.hpp"
#include "os/processes.hpp"

namespace clshim::api {
namespace {

constexpr cl_int kAnswer = 42;

struct Failure {
  const char* step;
  std::string detail;
};

// Releases nothing: the process ends right after.
std::optional<Failure> run_kernel(const clshim_symbols& cl, cl_platform_id platform, cl_device_id device,
                                  const std::string& subject) {
  const char* step = "";
  const auto begin = [&](const char* name) { guard::announce(step = name, subject); };
  cl_int status = CL_SUCCESS;
  const auto failure = [&] { return Failure{step, "fails with " + error_text(status)}; };

  begin("create context");
  const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform),
                                              0};
  cl_context context = cl.clCreateContext(properties, 1, &device, nullptr, nullptr, &status);
  if (status != CL_SUCCESS) return failure();
  cl_command_queue queue = cl.clCreateCommandQueue(context, device, 0, &status);
  if (status != CL_SUCCESS) return failure();
  // A device for precompiled or built-in kernels cannot be tried further.
  if (query_value<cl_bool>(cl.clGetDeviceInfo, device, CL_DEVICE_COMPILER_AVAILABLE) == CL_FALSE) return std::nullopt;

  begin("build");
  const char* source = "__kernel void answer(__global int* out) { *out = 42; }";
  cl_program program = cl.clCreateProgramWithSource(context, 1, &source, nullptr, &status);
  if (status == CL_SUCCESS) status = cl.clBuildProgram(program, 1, &device, "", nullptr, nullptr);
  if (status != CL_SUCCESS) return failure();
  cl_kernel kernel = cl.clCreateKernel(program, "answer", &status);
  if (status != CL_SUCCESS) return failure();

  begin("run");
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
  if (answer != kAnswer) return Failure{step, "computes a wrong result"};
  return std::nullopt;
}

Report try_job(const guard::Job& job) {
  std::vector<Finding> findings;
  const discovery::OwnCode own(self());
  const dispatch::Machine& machine =
      dispatch::install(discovery::open_source(job.candidates, own, findings), own, job.max_version);
  Report report = dispatch::describe(machine, findings);
  dispatch::add_functions(machine, report);

  for (std::size_t p = 0; p < machine.platforms.size(); ++p) {
    const dispatch::Platform& platform = machine.platforms[p];
    Finding& finding = report.findings[findings.size() + p];
    for (std::size_t d = 0; d < platform.devices.size(); ++d) {
      DeviceReport& device = report.platforms[p].devices[d];
      const auto failure = run_kernel(machine.routed, platform.found.id, platform.devices[d], platform.found.subject);
      if (!failure) continue;
      device.usable = false;
      finding = finding.judged("error", failure->step,
                               failure->detail + " at the step \"" + failure->step + "\" on " + device.name,
                               "Update or reinstall the driver. It does no harm to others.");
    }
  }
  return report;
}

}  // namespace
}  // namespace clshim::api

void clshim_run_helper() {
  using namespace clshim;
  bool is_helper = false;
  try {
    const std::string request = os::helper_job();
    is_helper = !request.empty();
    if (!is_helper) {
      api::change_options([](Settings& options) { options.is_own_helper = true; });
    } else if (const auto job = guard::decode_job(request)) {
      os::become_worker();
      os::unset_variable(os::kJobVariable);  // not for programs that a driver starts
      guard::begin_transcript();
      guard::end_transcript(api::try_job(*job));
    }
  } catch (...) {  // the parent sees a transcript without an end
  }
  if (is_helper) os::finish_worker();
}
