// clshim-bench [--peer=PATH]... [Google Benchmark's options]
//
// BENCH_DRIVER names the library or .icd file whose start is measured in place of PoCL.
//
// A loader is set up once in a process, so every sample is a run of the subject program. The figures are medians
// and quartiles of the ratios between interleaved samples, and instruction counts from callgrind.
#include <benchmark/benchmark.h>
#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>

namespace {

namespace fs = std::filesystem;
using Strings = std::vector<std::string>;

fs::path scratch() { return fs::temp_directory_path() / ("clshim-bench-" + std::to_string(getpid())); }

struct Case {
  std::string program;
  std::string job;
  Strings variables;
  long turns = 0;               // 0 times the whole process
  void (*prepare)() = nullptr;  // before each run
};

template <class Range>
std::vector<char*> pointers(Range& words) {
  std::vector<char*> list(words.size() + 1);
  std::transform(words.begin(), words.end(), list.begin(), [](std::string& word) { return word.data(); });
  return list;
}

struct Sample {
  double seconds;
  double megabytes;
};

Sample run(const Case& subject, Strings command = {}) {
  if (subject.prepare != nullptr) subject.prepare();
  command.insert(command.end(), {subject.program, subject.job, std::to_string(subject.turns)});
  Strings variables = subject.variables;
  variables.insert(variables.end(),
                   {"PATH=/usr/bin:/bin", "HOME=" + scratch().string(),
                    "XDG_CACHE_HOME=" + (scratch() / "cache").string(), "CLSHIM_GUARD_HELPER=" BENCH_HELPER});
  if (const char* folders = std::getenv("LD_LIBRARY_PATH"))
    variables.push_back(std::string("LD_LIBRARY_PATH=") + folders);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, (scratch() / "output").c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, 0600);
  pid_t child = 0;
  int status = 0;
  rusage usage{};
  const auto start = std::chrono::steady_clock::now();
  const int error =
      posix_spawnp(&child, command[0].c_str(), &actions, nullptr, pointers(command).data(), pointers(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0 || wait4(child, &status, 0, &usage) != child || status != 0) {
    throw std::runtime_error("cannot run " + command[0] + ' ' + subject.job);
  }
  Sample sample{std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
                static_cast<double>(usage.ru_maxrss) / 1024};
  if (subject.turns > 0 && (std::ifstream(scratch() / "output") >> sample.seconds)) sample.seconds /= 1e9;
  return sample;
}

// The difference between two runs leaves out the start.
double instructions_per_turn(Case subject) {
  const auto total = [&](long turns) {
    subject.turns = turns;
    run(subject, {"valgrind", "-q", "--tool=callgrind", "--callgrind-out-file=" + (scratch() / "counts").string()});
    std::ifstream counts(scratch() / "counts");
    double count = 0;
    for (std::string word; counts >> word;) {
      if (word == "summary:") counts >> count;
    }
    return count;
  };
  return (total(2'000'000) - total(1'000'000)) / 1e6;
}

// The variable that registers `count` copies of the null driver, and PoCL if asked.
std::string vendors(int count, bool with_pocl = false) {
  const fs::path folder = scratch() / ("vendors" + std::to_string(count) + (with_pocl ? "-pocl" : ""));
  fs::create_directories(folder);
  for (int i = 0; i < count; ++i) {
    const fs::path library = scratch() / ("null" + std::to_string(i) + ".so");
    fs::copy_file(BENCH_NULL_DRIVER, library, fs::copy_options::skip_existing);
    std::ofstream(folder / (std::to_string(i) + ".icd")) << library.string() << '\n';
  }
  if (with_pocl) fs::copy_file("/etc/OpenCL/vendors/pocl.icd", folder / "pocl.icd", fs::copy_options::skip_existing);
  return "OCL_ICD_VENDORS=" + folder.string() + '/';  // older Khronos loaders need the slash
}

// The variable that registers the driver whose start is measured.
std::string real_driver() {
  const char* chosen = std::getenv("BENCH_DRIVER");
  return chosen != nullptr ? std::string("OCL_ICD_VENDORS=") + chosen : vendors(0, true);
}

void forget_verdicts() { fs::remove_all(scratch() / "cache/clshim/verdicts"); }

constexpr long kMostEntries = 3000;

void forget_programs_and_make_headers() {
  fs::remove_all(scratch() / "cache/clshim/programs");
  if (!fs::create_directory(scratch() / "headers")) return;
  for (long i = 0; i < kMostEntries; ++i) std::ofstream(scratch() / "headers" / (std::to_string(i) + ".h")) << i;
}

// To a program, a reboot is a new boot ID. Faking one needs user namespaces, or root.
void enter_own_mounts() {
  if (unshare(CLONE_NEWNS) == 0) return;
  const std::string user = std::to_string(getuid());
  const std::string group = std::to_string(getgid());
  if (unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0)
    throw std::runtime_error("cannot imitate a reboot: no mount namespace");
  std::ofstream("/proc/self/setgroups") << "deny";
  std::ofstream("/proc/self/uid_map") << user + ' ' + user + " 1";
  std::ofstream("/proc/self/gid_map") << group + ' ' + group + " 1";
}

void reboot() {
  static int boots = 0;
  const fs::path id = scratch() / "boot";
  std::ofstream(id) << "boot " << ++boots << '\n';
  if (boots > 1) return;
  enter_own_mounts();
  if (mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0 ||
      mount(id.c_str(), "/proc/sys/kernel/random/boot_id", nullptr, MS_BIND, nullptr) != 0) {
    throw std::runtime_error("cannot imitate a reboot: the boot ID cannot be covered");
  }
}

double quantile(std::vector<double> values, double share) {
  std::sort(values.begin(), values.end());
  return values[static_cast<size_t>(static_cast<double>(values.size()) * share)];
}

void measure_size(benchmark::State& state) {
  // The shell drops the count of turns, which the script would take for a linker's flag.
  while (state.KeepRunning()) run({BENCH_SIZE_SCRIPT, BENCH_LIBRARY, {}}, {"sh", "-c", R"("$0" "$1")"});
  std::ifstream(scratch() / "output") >> state.counters["KiB"].value;
}
BENCHMARK(measure_size)->Name("size/gain-over-ocl-icd")->Iterations(1);

// Samples alternate between the two, so that a change in the machine's speed meets both.
void compare(const std::string& name, const Case& subject, const Case& baseline) {
  const auto measure = [=](benchmark::State& state) {
    run(subject);  // warms the caches, the guard's too
    run(baseline);
    std::map<std::string, std::vector<double>> samples;
    while (state.KeepRunning()) {
      const Sample mine = run(subject);
      const Sample theirs = run(baseline);
      state.SetIterationTime(mine.seconds);
      samples["ratio"].push_back(mine.seconds / theirs.seconds);
      samples["seconds"].push_back(mine.seconds);
      samples["base_seconds"].push_back(theirs.seconds);
      if (subject.turns > 0) continue;
      samples["MB"].push_back(mine.megabytes);
      samples["base_MB"].push_back(theirs.megabytes);
    }
    for (const auto& [counter, values] : samples) state.counters[counter] = quantile(values, 0.5);
    state.counters["ratio_low"] = quantile(samples["ratio"], 0.25);
    state.counters["ratio_high"] = quantile(samples["ratio"], 0.75);
    if (subject.job != "call") return;
    state.counters["instructions"] = instructions_per_turn(subject);
    state.counters["base_instructions"] = instructions_per_turn(baseline);
  };
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): Google Benchmark keeps what is registered
  benchmark::RegisterBenchmark(name.c_str(), measure)
      ->UseManualTime()
      ->Iterations(subject.turns > 0 || subject.prepare == &forget_verdicts ? 41 : 201);
}

void register_all(const Strings& peers) {
  constexpr long kCalls = 20'000'000;
  constexpr long kMarkers = 50'000;
  const std::string shim = BENCH_WITH_CLSHIM;
  const std::string linked = BENCH_WITH_LIBRARY;
  const std::string direct = "CLSHIM_DRIVERS=registered";
  const std::string real = real_driver();

  compare("call/library:ocl-icd", {shim, "call", {vendors(1)}, kCalls}, {linked, "call", {vendors(1)}, kCalls});
  compare("call/one-driver:own-pointer", {shim, "call", {vendors(1), direct}, kCalls},
          {linked, "own-call", {vendors(1)}, kCalls});
  compare("call/one-driver:ocl-icd", {shim, "call", {vendors(1), direct}, kCalls},
          {linked, "call", {vendors(1)}, kCalls});
  compare("call/three-drivers:ocl-icd", {shim, "call", {vendors(3), direct}, kCalls},
          {linked, "call", {vendors(3)}, kCalls});
  for (const std::string& peer : peers) {
    compare("call/three-drivers:" + peer, {shim, "call", {vendors(3), direct}, kCalls},
            {linked, "call", {vendors(3), "LD_PRELOAD=" + fs::canonical(peer).string()}, kCalls});
  }
  compare("call/two-threads:own-pointer", {shim, "two-threads", {vendors(3), direct}, kCalls},
          {linked, "own-two-threads", {vendors(3)}, kCalls});
  compare("marker/gated:own-pointer", {shim, "marker", {vendors(1, true)}, kMarkers},
          {shim, "own-marker", {vendors(1, true)}, kMarkers});

  // These compare the time for each entry or include, so a ratio of 1 is linear growth.
  for (const long many : {kMostEntries / 10, kMostEntries}) {
    for (const char* job : {"store", "includes"}) {
      compare(std::string("cache/") + job + '-' + std::to_string(many) + ':' + std::to_string(many / 10),
              {shim, job, {vendors(1)}, many, &forget_programs_and_make_headers},
              {shim, job, {vendors(1)}, many / 10, &forget_programs_and_make_headers});
    }
  }

  compare("start/library:ocl-icd", {shim, "start", {real}}, {linked, "start", {real}});
  compare("start/direct:ocl-icd", {shim, "start", {real, direct}}, {linked, "start", {real}});
  compare("start/55-drivers:10-drivers", {shim, "start", {vendors(55), direct}},
          {shim, "start", {vendors(10), direct}});
  compare("start/100-drivers:10-drivers", {shim, "start", {vendors(100), direct}},
          {shim, "start", {vendors(10), direct}});
  compare("start/guarded:unguarded", {shim, "start", {real, "CLSHIM_GUARD=1"}}, {shim, "start", {real}});
  compare("list/last-seen:ocl-icd", {shim, "last-seen", {real}, 1}, {linked, "start", {real}, 1});
  compare("start/last-seen:ocl-icd", {shim, "last-seen", {real}}, {linked, "start", {real}});
  compare("start/no-verdicts:unguarded", {shim, "start", {real, "CLSHIM_GUARD=1"}, 0, &forget_verdicts},
          {shim, "start", {real}});
  compare("start/rebooted:unguarded", {shim, "start", {real, "CLSHIM_GUARD=1"}, 0, &reboot}, {shim, "start", {real}});
  run({shim, "start", {real, "CLSHIM_GUARD=1"}});  // so that a device has been seen, whichever cases are chosen
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  int status = EXIT_SUCCESS;
  std::error_code ignored;
  try {
    Strings peers;
    for (const std::string& argument : Strings(argv + 1, argv + argc)) {
      if (argument.rfind("--peer=", 0) != 0) throw std::runtime_error("unknown argument; expected --peer=PATH");
      peers.push_back(argument.substr(argument.find('=') + 1));
    }
    register_all(peers);
    benchmark::RunSpecifiedBenchmarks();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "clshim-bench: %s\n", error.what());
    status = EXIT_FAILURE;
  }
  fs::remove_all(scratch(), ignored);
  return status;
}
