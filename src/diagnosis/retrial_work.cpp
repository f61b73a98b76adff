// What a helper does in a retrial.
#include <algorithm>
#include <array>
#include <cerrno>

#include "app/drivers/open.hpp"
#include "diagnosis/evidence.hpp"

namespace clshim_impl::diagnosis {
namespace {

// ---- Refusals ----

class RefusalLog {
 public:
  void add(const os::FileCall& call);

  // At most 20: the most telling first, and among equals the latest first.
  std::vector<Refusal> refusals() const;

 private:
  bool was_found(const std::string& path) const;
  bool is_harmless(const Refusal& refusal) const;

  std::vector<Refusal> failed_;
  std::vector<std::string> found_names_;
};

// Other errors, such as "the folder exists already", are part of normal work.
bool is_refusal(const os::FileCall& call) {
  const int error = call.error;
  // A kernel driver fails with whatever error it likes. These few only ask for another try, or answer a question.
  if (is_node(call)) return error != 0 && error != EINTR && error != EAGAIN && error != EEXIST && error != ENOTTY;
#ifdef EDQUOT
  if (error == EDQUOT) return true;
#endif
  constexpr int kRefusals[] = {ENOENT, ENOTDIR, EACCES, EPERM, EROFS, ENOSPC, EFBIG, EIO, ENODEV, ENXIO, EBUSY, EMFILE};
  return std::count(std::begin(kRefusals), std::end(kRefusals), error) != 0;
}

// Drivers count through numbered nodes until there are no more, so those all share one name here.
std::string name_without_number(const std::string& path) {
  const std::string name = os::file_name(path);
  return starts_with(path, "/dev/") ? name.substr(0, name.find_last_not_of("0123456789") + 1) : name;
}

int rank_of(const Refusal& refusal) {
  if (!is_telling(refusal)) return 0;
  if (is_missing(refusal) || opens_whole_machine(refusal)) return 1;
  return is_node(refusal) ? 3 : 2;
}

// One search through many folders, or many tries at a temporary file, is one refusal.
bool is_repeat(const Refusal& refusal, const Refusal& other) {
  if (refusal.path == other.path) return true;
  if (refusal.error != other.error || refusal.kind != other.kind) return false;
  if (refusal.kind == Refusal::Kind::write) return os::parent_folder(refusal.path) == os::parent_folder(other.path);
  return is_missing(refusal) && name_without_number(refusal.path) == name_without_number(other.path);
}

}  // namespace

bool is_node(const Refusal& refusal) {
  const std::string& path = refusal.path;
  return starts_with(path, "/dev/") && !starts_with(path, "/dev/shm") && !starts_with(path, "/dev/null");
}

bool is_missing(const Refusal& refusal) { return refusal.error == ENOENT || refusal.error == ENOTDIR; }

bool opens_whole_machine(const Refusal& refusal) {
  const std::string& path = refusal.path;
  return path == "/dev/mem" || path == "/dev/kmem" || path == "/dev/port" || starts_with(path, "/dev/cpu/");
}

std::string missed_library(const Refusal& refusal) {
  const std::string name = os::file_name(refusal.path);
  return is_missing(refusal) && (ends_with(name, ".so") || contains(name, ".so.")) ? name : "";
}

bool is_telling(const Refusal& refusal) {
  // Drivers do without these. The last two are for a screen and for NVIDIA's administration.
  for (const char* optional : {"/proc/", "/sys/", "/dev/tty", "/dev/char/", "/dev/dri/card", "/dev/nvidia-caps"}) {
    if (starts_with(refusal.path, optional)) return false;
  }
  return !is_missing(refusal) || is_node(refusal) || refusal.kind == Refusal::Kind::write;
}

namespace {

void RefusalLog::add(const os::FileCall& call) {
  constexpr std::size_t kMostKept = 5000;
  if (call.error == 0 && !was_found(call.path)) found_names_.push_back(name_without_number(call.path));
  // Of a run of numbered nodes, the first says most.
  const bool counts_on = is_node(call) && is_missing(call) && !failed_.empty() && is_repeat(call, failed_.back());
  if (is_refusal(call) && !counts_on && failed_.size() < kMostKept) failed_.push_back(call);
}

// Whether a file of that name was, in any folder.
bool RefusalLog::was_found(const std::string& path) const {
  return std::find(found_names_.begin(), found_names_.end(), name_without_number(path)) != found_names_.end();
}

bool RefusalLog::is_harmless(const Refusal& refusal) const {
  const bool may_be_search = is_missing(refusal) || contains(os::file_name(refusal.path), ".so");
  const bool was_found_elsewhere = may_be_search && was_found(refusal.path);
  if (was_found_elsewhere && refusal.kind != Refusal::Kind::run_code) return true;
  if (!is_missing(refusal)) return false;
  // The dynamic linker asks for each folder in which it has missed a library.
  const std::string inside = refusal.path.back() == '/' ? refusal.path : refusal.path + '/';
  const auto is_inside = [&](const Refusal& other) { return other.path != inside && starts_with(other.path, inside); };
  return was_found_elsewhere || std::any_of(failed_.begin(), failed_.end(), is_inside);
}

std::vector<Refusal> RefusalLog::refusals() const {
  constexpr std::size_t kMostShown = 20;
  std::vector<Refusal> ranked(failed_.rbegin(), failed_.rend());
  std::stable_sort(ranked.begin(), ranked.end(), [](const auto& a, const auto& b) { return rank_of(a) > rank_of(b); });
  std::vector<Refusal> shown;
  for (const Refusal& refusal : ranked) {
    const auto is_repeated = [&](const Refusal& earlier) { return is_repeat(refusal, earlier); };
    if (shown.size() < kMostShown && std::none_of(shown.begin(), shown.end(), is_repeated) && !is_harmless(refusal))
      shown.push_back(refusal);
  }
  return shown;
}

// ---- Caches of drivers ----

// Such as POCL_CACHE_DIR and CUDA_CACHE_PATH.
std::vector<std::string> cache_variables() {
  std::vector<std::string> names;
  for (const std::string& entry : os::environment()) {
    const std::string name = entry.substr(0, entry.find('='));
    if (ends_with(name, "_CACHE_DIR") || ends_with(name, "_CACHE_PATH")) names.push_back(name);
  }
  return names;
}

// The cache that holds `path`, if one does.
std::optional<DriverCache> cache_holding(const std::string& path) {
  for (const std::string& name : cache_variables()) {
    const std::string folder = os::variable(name.c_str());
    if (!folder.empty() && starts_with(path, folder)) return {{folder, name}};
  }
  const std::string home = os::variable("HOME");
  for (const std::string& above : {os::cache_home() + '/', home + "/.cache/", home + "/.nv/"}) {
    const bool is_inside = above.size() > 1 && starts_with(path, above) && path.size() > above.size();
    if (is_inside) return {{path.substr(0, path.find('/', above.size())), ""}};
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> variables_for_cache_in(const std::string& folder) {
  std::vector<std::string> settings = cache_variables();
  settings.insert(settings.end(), {"XDG_CACHE_HOME", "HOME"});
  for (std::string& setting : settings) setting += '=' + folder;
  return settings;
}

namespace {

// ---- Images ----

constexpr std::size_t kSide = 8;
using Pixels = std::array<cl_uchar, kSide * kSide * 4>;

// Every device with images has both formats. Photo programs read the first and work in the second.
constexpr cl_image_format kBytes = {CL_RGBA, CL_UNORM_INT8};
constexpr cl_image_format kFloats = {CL_RGBA, CL_FLOAT};

constexpr char kCopyKernel[] = R"(
  __constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
  __kernel void copy(__read_only image2d_t from, __write_only image2d_t to) {
    const int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(to, at, read_imagef(from, nearest, at));
  })";

// Copies the pixels from bytes to floats and back. It releases nothing, since the process ends right after.
cl_int copy_on_device(cl_platform_id platform, cl_device_id device, Pixels original, Pixels& copy) {
  const clshim_symbols& cl = drivers::routes();
  cl_int status = CL_SUCCESS;
  const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform),
                                              0};
  cl_context context = cl.clCreateContext(properties, 1, &device, nullptr, nullptr, &status);
  if (status != CL_SUCCESS) return status;
  cl_command_queue queue = cl.clCreateCommandQueue(context, device, 0, &status);
  if (status != CL_SUCCESS) return status;
  const char* source = kCopyKernel;
  cl_program program = cl.clCreateProgramWithSource(context, 1, &source, nullptr, &status);
  if (status == CL_SUCCESS) status = cl.clBuildProgram(program, 1, &device, "", nullptr, nullptr);
  if (status != CL_SUCCESS) return status;
  cl_kernel kernel = cl.clCreateKernel(program, "copy", &status);

  const auto make_image = [&](const cl_image_format& format, void* pixels) -> cl_mem {
    if (status != CL_SUCCESS) return nullptr;
    const cl_mem_flags flags = CL_MEM_READ_WRITE | (pixels != nullptr ? CL_MEM_COPY_HOST_PTR : 0);
    return cl.clCreateImage2D(context, flags, &format, kSide, kSide, 0, pixels, &status);
  };
  const cl_mem images[] = {make_image(kBytes, original.data()), make_image(kFloats, nullptr),
                           make_image(kBytes, copy.data())};
  const size_t origin[3] = {};
  const size_t size[3] = {kSide, kSide, 1};
  for (std::size_t from = 0; from < 2 && status == CL_SUCCESS; ++from) {
    status = cl.clSetKernelArg(kernel, 0, sizeof(cl_mem), &images[from]);
    if (status == CL_SUCCESS) status = cl.clSetKernelArg(kernel, 1, sizeof(cl_mem), &images[from + 1]);
    if (status == CL_SUCCESS)
      status = cl.clEnqueueNDRangeKernel(queue, kernel, 2, nullptr, size, nullptr, 0, nullptr, nullptr);
  }
  if (status != CL_SUCCESS) return status;
  return cl.clEnqueueReadImage(queue, images[2], CL_TRUE, origin, size, 0, 0, copy.data(), 0, nullptr, nullptr);
}

// The specification lets a conversion be off by a little.
bool is_nearly_equal(cl_uchar a, cl_uchar b) { return a - b <= 1 && b - a <= 1; }

std::optional<Finding> fault_of(const core::Platform& platform, const DeviceReport& device) {
  Pixels original{};
  for (std::size_t i = 0; i < original.size(); ++i) original[i] = static_cast<cl_uchar>(i);
  Pixels copy{};
  const cl_int status = copy_on_device(platform.found.id, device.handle, original, copy);
  if (status == CL_SUCCESS && std::equal(copy.begin(), copy.end(), original.begin(), is_nearly_equal))
    return std::nullopt;
  return Finding(drivers::subject_of(platform), status == CL_SUCCESS ? Verdict::wrong_result : Verdict::trial_error,
                 Step::images, {{"device", device.name}, {"error", error_text(status)}});
}

bool can_be_tried(const PlatformReport& platform, const DeviceReport& device) {
  const FunctionReport& reading = platform.functions[static_cast<std::size_t>(Fn::clEnqueueReadImage)];
  const auto get_info = drivers::routes().clGetDeviceInfo;
  return device.has_images && device.is_available && reading.level != CLSHIM_SUPPORT_UNAVAILABLE &&
         query_value<cl_bool>(get_info, device.handle, CL_DEVICE_COMPILER_AVAILABLE) != CL_FALSE;
}

// In a helper that has loaded what `report` describes: has each device that claims images copy a small picture.
// The report's findings become the faults, and their devices are marked as failed.
void try_images(Report& report, Observer& observer) {
  report.findings.clear();
  for (std::size_t p = 0; p < report.platforms.size(); ++p) {
    const core::Platform& platform = *core::loaded().platforms[p];
    for (DeviceReport& device : report.platforms[p].devices) {
      if (!can_be_tried(report.platforms[p], device)) continue;
      std::optional<Finding> fault;
      observer.survives_step(Step::images, drivers::subject_of(platform), [&] { fault = fault_of(platform, device); });
      if (!fault) continue;
      device.failure = detail_of(*fault);
      report.findings.push_back(*fault);
    }
  }
}

// ---- The retrial ----

// It returns in the process that is to run the trial. The watching one ends here.
void start_watching() {
  RefusalLog log;
  std::optional<DriverCache> cache;
  const os::Watch watch = os::watch_file_calls([&](const os::FileCall& call) {
    log.add(call);
    if (auto used = call.error == 0 ? cache_holding(call.path) : std::nullopt) cache = used;
  });
  if (watch == os::Watch::this_is_watched) return;
  if (watch != os::Watch::has_ended) {
    const char* why = watch == os::Watch::not_allowed ? "this system does not allow ptrace" : "that needs Linux 5.3";
    return os::send_to_parent(guard::line({record::kUnwatched, why}));
  }
  for (const Refusal& refusal : log.refusals()) {
    os::send_to_parent(
        guard::line({record::kRefusal, refusal.path, guard::digits(refusal.kind), guard::digits(refusal.error)}));
  }
  if (cache) os::send_to_parent(guard::line({record::kCache, cache->folder, cache->variable}));
  os::finish_worker();
}

void send_error(const Subject& subject, cl_int error) {
  if (error != CL_SUCCESS) os::send_to_parent(guard::line({record::kError, subject.name, error_text(error)}));
}

cl_int error_of_platform_listing(const Subject& driver) {
  void* const opened = os::loaded_library(driver.file.c_str());
  void* const lookup = opened != nullptr ? os::library_symbol(opened, "clGetExtensionFunctionAddress") : nullptr;
  void* const list = lookup != nullptr ? reinterpret_cast<core::Lookup>(lookup)("clIcdGetPlatformIDsKHR") : nullptr;
  cl_uint count = 0;
  return list != nullptr ? reinterpret_cast<Pointer<Fn::clGetPlatformIDs>>(list)(0, nullptr, &count) : CL_SUCCESS;
}

// Loading has no use for the errors with which drivers list nothing, so they are asked for again.
void send_errors(const Report& report) {
  for (const Finding& finding : report.findings) {
    if (finding.verdict == Verdict::driver_without_platform)
      send_error(finding.subject, error_of_platform_listing(finding.subject));
  }
  for (const auto& platform : core::loaded().platforms) {
    const auto list = platform->platform_routes.native.clGetDeviceIDs;
    cl_uint count = 0;
    if (list != nullptr && platform->devices != nullptr && platform->devices.load()->all.is_empty())
      send_error(drivers::subject_of(*platform), list(platform->found.id, CL_DEVICE_TYPE_ALL, 0, nullptr, &count));
  }
}

}  // namespace

Report run_retrial(const guard::Job& job, guard::TranscriptWriter& transcript) {
  if (job.instructions == instruction::kWatch) {
    start_watching();
    Report report = guard::run_trial(job, transcript);
    send_errors(report);
    return report;
  }
  if (job.instructions == instruction::kRepeat) return guard::run_trial(job, transcript);
  Journal journal(&transcript);
  Report report = guard::load_for_trial(job, transcript, journal);
  if (job.instructions == instruction::kImages) try_images(report, transcript);
  return report;
}

}  // namespace clshim_impl::diagnosis
