// Never worse than libOpenCL, on machines that are made from seeds. TEST_MACHINES says how many.
//
// Each start is made through ocl-icd, through clshim and through the drop-in. Where the program works through ocl-icd
// it must work through the others, with every device in its place. Where a sound driver is there, it must get that by
// the start that the manual promises. `Trouble::is_exception` has the exceptions, as docs/guard.md lists them.
#include <list>
#include <set>

#include "app/findings.hpp"
#include "app/guard/recovery.hpp"
#include "kit/os.hpp"
#include "parity/machine.hpp"
#include "real/staged_machine.hpp"
#include "support/child.hpp"

namespace test::parity {
namespace {

using clshim_impl::join;

constexpr std::uint32_t kSeedsInATest = 50;
constexpr std::uint32_t kUsualSeeds = 200;
constexpr char kVariable[] = "HSA_OVERRIDE_GFX_VERSION";

enum class Way { ocl_icd, clshim, drop_in };

struct Start {
  Start(const std::string& its_output, int status)
      : output(its_output), has_died(WIFSIGNALED(status)), works(status == 0) {
    for (const std::string& line : clshim_impl::split_list(output, '\n')) {
      if (clshim_impl::starts_with(line, "lists ")) devices.push_back(line.substr(6));
      if (clshim_impl::starts_with(line, "uses ")) last_used = line.substr(5);
    }
  }

  bool lists(const Driver& driver) const { return std::count(devices.begin(), devices.end(), driver.name) != 0; }

  bool is_as_good_as(const Start& other) const {
    return works && devices.size() >= other.devices.size() &&
           std::equal(other.devices.begin(), other.devices.end(), devices.begin());
  }

  std::string output;
  bool has_died;
  bool works;
  Strings devices;
  std::string last_used;
};

bool is_among(Health health, std::initializer_list<Health> some) {
  return std::count(some.begin(), some.end(), health) != 0;
}

bool is_registered(const Driver& driver) { return driver.standing == Standing::registered; }
bool is_switched_off(const Driver& driver) {
  return driver.standing == Standing::renamed || driver.standing == Standing::edited;
}
bool needs_repair(const Driver& driver) { return !is_registered(driver) && !is_switched_off(driver); }

bool passes_trials_only(const Driver& driver) {
  return is_among(driver.health, {Health::crashing_in_program, Health::hanging_in_program, Health::clashing});
}

bool may_fail_a_trial(const Driver& driver) {
  return is_among(driver.health, {Health::slow, Health::crashing, Health::hanging, Health::crashing_with_variable,
                                  Health::crashing_in_trials});
}

// What has gone wrong in the starts of one way so far.
class Trouble {
 public:
  void note(const Start& start, bool was_interrupted) {
    ended_in_a_row_ = start.has_died ? ended_in_a_row_ + 1 : 0;
    has_ended_twice_ = has_ended_twice_ || ended_in_a_row_ >= 2;
    has_ended_before_getting_through_ = has_ended_before_getting_through_ || (start.has_died && !has_got_through_);
    has_got_through_ = has_got_through_ || start.works;
    if (start.has_died && !was_interrupted) killers_.insert(start.last_used);
  }

  // With other files or variables, getting through counts anew.
  void note_change() { has_got_through_ = false; }

  bool has_ended_twice() const { return has_ended_twice_; }
  bool has_killed(const Driver& driver) const { return killers_.count(driver.name) != 0; }

  bool is_exception(const Machine& machine, const Start& expected, const Start& start) const {
    const std::vector<Driver>& all = machine.drivers;
    // 1. A repaired driver passes its trial, and then fails in this program. So does the only device that there is, in
    //    a library that links libOpenCL.
    const auto fails_after_trial = [&](const Driver& driver) {
      const bool is_handed_on =
          machine.habit == Habit::hands_on && expected.devices.empty() && start.last_used == driver.name;
      return needs_repair(driver) && (start.has_died ? passes_trials_only(driver) : is_handed_on);
    };
    if (machine.has_helper && machine.has_cache && std::any_of(all.begin(), all.end(), fails_after_trial)) return true;
    const auto is_lost = [&](const Driver& driver) { return expected.lists(driver) && !start.lists(driver); };
    const auto has_exception = [&](const Driver& driver) {
      // 2. It fails a trial where the program would not, and starts were ended inside drivers: two in a row or, unless
      //    it is only slow, one that had never got through.
      // 3. It has really killed this executable, perhaps in another script, and a trial repeats that.
      const bool is_lost_at_once = has_ended_before_getting_through_ && driver.health == Health::crashing_in_trials;
      return may_fail_a_trial(driver) && (has_ended_twice_ || is_lost_at_once || has_killed(driver));
    };
    return std::any_of(all.begin(), all.end(), [&](const Driver& one) { return is_lost(one) && has_exception(one); });
  }

 private:
  int ended_in_a_row_ = 0;
  bool has_ended_twice_ = false;
  bool has_got_through_ = false;
  bool has_ended_before_getting_through_ = false;
  std::set<std::string> killers_;
};

// How many starts the manual lets a driver cost. Nothing where it promises no recovery.
std::optional<int> starts_lost_to(const Driver& driver, const Machine& machine, bool is_variable_set) {
  const bool crashes = is_among(driver.health, {Health::crashing, Health::crashing_in_program}) ||
                       (driver.health == Health::crashing_with_variable && is_variable_set);
  const bool hangs = is_among(driver.health, {Health::hanging, Health::hanging_in_program});
  if (is_switched_off(driver) || (!crashes && !hangs)) return 0;
  if (needs_repair(driver) && passes_trials_only(driver) && driver.moment == Moment::context &&
      machine.habit == Habit::hands_on)
    return std::nullopt;
  if (needs_repair(driver)) return !passes_trials_only(driver) ? 0 : crashes ? 2 : 3;
  const bool is_while_starting = driver.moment < Moment::context;
  // A library that links libOpenCL starts every registered driver, whatever clshim has left out.
  if (!machine.has_cache || driver.moment == Moment::build || machine.habit == Habit::hands_on) return std::nullopt;
  if (!machine.has_helper || passes_trials_only(driver))
    return crashes && is_while_starting ? std::optional(2) : std::nullopt;
  const bool is_beyond_doubt = crashes && machine.history.empty() && !machine.has_layer;
  return is_beyond_doubt ? 1 : 2;
}

class Machines : public StagedMachine, public testing::WithParamInterface<std::uint32_t> {
 protected:
  void SetUp() override {
    StagedMachine::SetUp();
    register_as_system();
    hide_vendors_folders();
    for (const char* node : {"/dev/nvidiactl", "/dev/kfd", "/dev/mali0"}) put(node);
  }

  void try_machine(std::uint32_t seed) {
    machine_.emplace(seed);
    troubles_ = {{Way::clshim, {}}, {Way::drop_in, {}}};
    story_ = "Seed " + std::to_string(seed) + ".\n" + machine_->in_words();
    stage();
    for (const Event& event : machine_->history) {
      story_ += "Then " + in_words(event) + ".\n";
      ASSERT_NO_FATAL_FAILURE(let_happen(event));
    }
    demand_what_is_promised();
  }

 private:
  void stage() {
    for (const char* folder : {"vendors", "lib", "cache"}) {
      for (const std::string& entry : clshim_impl::os::list_folder(path(folder))) std::filesystem::remove_all(entry);
    }
    set_variable("OCL_ICD_FILENAMES", "");
    set_variable(kVariable, "");
    for (const Driver& driver : machine_->drivers) make_known(driver, install(driver));
    set_variable("OPENCL_LAYERS", machine_->has_layer ? Fake("layer", "layer.so", {{"name", "layer"}}).file : "");
    set_variable("OCL_ICD_PLATFORM_SORT", machine_->sorts_platforms ? "" : "none");
    set_variable("CLSHIM_GUARD_HELPER", machine_->has_helper ? TEST_CLOCKED_HELPER : path("absent"));
  }

  static const Config& maker_of(const Driver& driver) {
    static const std::map<std::string, Config> makers = {
        {"Green", {{"library", "libnvidia-opencl.so.1"}, {"icd", "nvidia.icd"}, {"vendor", "NVIDIA"}}},
        {"Red", {{"library", "libamdocl64.so"}, {"icd", "amdocl64.icd"}, {"vendor", "Advanced Micro Devices"}}},
        {"Mali", {{"library", "libmali.so.1"}, {"icd", "mali.icd"}, {"vendor", "ARM"}}}};
    return makers.at(driver.name);
  }

  static Fake install(const Driver& driver) {
    static const std::map<Health, Config> faults = {
        {Health::sound, {}},
        {Health::empty, {{"devices", ""}}},
        {Health::half_working, {{"fault", "error"}, {"at", "clCreateCommandQueue"}}},
        {Health::slow, {{"fault", "hang"}, {"only", "trial"}}},
        {Health::crashing, {{"fault", "crash"}}},
        {Health::hanging, {{"fault", "hang_until_killed"}}},
        {Health::crashing_with_variable, {{"fault", "crash"}, {"while_set", kVariable}}},
        {Health::crashing_in_trials, {{"fault", "crash"}, {"only", "trial"}}},
        {Health::crashing_in_program, {{"fault", "crash"}, {"only", "application"}}},
        {Health::hanging_in_program, {{"fault", "hang_until_killed"}, {"only", "application"}}},
        {Health::clashing, {{"only", "application"}}}};
    Config config = faults.at(driver.health);
    if (driver.health == Health::clashing) config["clash"] = driver.name;
    config.insert({{"at", function_at(driver.moment)},
                   {"name", driver.name},
                   {"device_name", driver.name},
                   {"vendor", maker_of(driver).at("vendor")},
                   {"type", driver.is_gpu ? "gpu" : "cpu"},
                   {"minds_fork", "1"}});
    return {"driver", "lib/" + maker_of(driver).at("library"), config};
  }

  static void make_known(const Driver& driver, const Fake& fake) {
    const std::string icd = "vendors/" + maker_of(driver).at("icd");
    if (driver.standing == Standing::registered) write_file(icd, fake.file + '\n');
    if (driver.standing == Standing::stale) write_file(icd, "/opt/sdk-1.0/" + maker_of(driver).at("library") + '\n');
    if (driver.standing == Standing::saved_on_windows) write_file(icd, fake.file + "\r\n");
    if (driver.standing == Standing::renamed) write_file(icd + ".off", fake.file + '\n');
    if (driver.standing == Standing::edited) write_file(icd, "; " + fake.file + '\n');
    if (driver.standing == Standing::only_in_variable) {
      set_variable("OCL_ICD_FILENAMES", clshim_impl::os::variable("OCL_ICD_FILENAMES") + ':' + fake.file);
    }
  }

  // Sets the variables of a start, and returns its command.
  Strings prepare(Way way, const Event& event) const {
    const bool is_other = event.kind == Event::Kind::other_script;
    const Habit habit = machine_->habit;
    const bool errs = is_other && event.script == Event::Script::errs;
    set_variable("TEST_TAKES", is_other ? "all" : machine_->takes);
    set_variable("TEST_HABIT", errs                       ? "errs"
                               : habit == Habit::forks    ? "forks"
                               : habit == Habit::hands_on ? "hands on"
                                                          : "");
    const bool loads_library = is_other && event.script == Event::Script::loads_library;
    set_variable("TEST_HOST_LIBRARY", loads_library ? Fake("driver", "gl.so", {{"clash", "Green,Red,Mali"}}).file : "");
    const std::string drop_in = way == Way::drop_in ? clshim_impl::os::parent_folder(TEST_DROP_IN) + ':' : "";
    set_variable("LD_LIBRARY_PATH", drop_in + path("lib"));
    set_variable("XDG_CACHE_HOME",
                 machine_->has_cache ? path(way == Way::drop_in ? "cache/a" : "cache/b") : "/proc/none");
    if (habit != Habit::lives_in_plugin)
      return {way == Way::clshim ? TEST_MACHINE_WITH_CLSHIM : TEST_MACHINE_WITH_LIBRARY};
    return {TEST_PLUGIN_HOST, way == Way::clshim ? TEST_MACHINE_WITH_CLSHIM_PLUGIN : TEST_MACHINE_WITH_LIBRARY_PLUGIN,
            "run_program"};
  }

  std::vector<Start> run_starts(Way way, const Event& event) const {
    constexpr size_t kMany = 4;
    const size_t count = event.kind == Event::Kind::many_starts && way != Way::ocl_icd ? kMany : 1;
    const Strings command = prepare(way, event);
    std::list<Child> children;
    while (children.size() < count) children.emplace_back(command, "output" + std::to_string(children.size()));
    std::vector<Start> starts;
    for (Child& child : children) {
      const int status = child.wait();
      starts.emplace_back(read_file(path("output" + std::to_string(starts.size()))), status);
    }
    return starts;
  }

  // An end in that short moment looks like that in a sandbox, which is the fourth exception.
  static bool is_starting_helpers() {
    constexpr size_t kStepInName = 5;
    std::error_code error;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(std::getenv("XDG_CACHE_HOME"), error)) {
      if (entry.path().extension() != clshim_impl::guard::kTrialMarkFormat) continue;
      const Strings parts = clshim_impl::split_list(entry.path().filename().string(), '-');
      if (parts.at(kStepInName) == std::to_string(static_cast<int>(clshim_impl::Step::start))) return true;
    }
    return false;
  }

  // The interrupt comes when the program or one of its trials first reaches that moment.
  void interrupt(Way way, const Event& event) {
    const std::string reached = path("cache/reached" + std::to_string(++pauses_));
    set_variable("TEST_PAUSE_AT", function_at(event.moment));
    set_variable("TEST_PAUSED", reached);
    Child child(prepare(way, event));
    set_variable("TEST_PAUSE_AT", "");
    wait_until([&] { return (exists(reached) && !is_starting_helpers()) || child.has_ended(); });
    const bool was_interrupted = child.end_with(SIGINT);
    std::filesystem::remove(reached);  // which lets a child of the program go
    note(way, Start(read_file(path("output")), child.wait()), was_interrupted);
  }

  void note(Way way, const Start& start, bool was_interrupted = false) {
    troubles_[way].note(start, was_interrupted);
    story_ += std::string(way == Way::clshim ? "  clshim " : "  the drop-in ") +
              (start.works      ? "works"
               : start.has_died ? "dies"
                                : "fails") +
              ": " + join(start.devices, ", ") + '\n';
  }

  void compare(Way way, const Start& expected, const Start& start) {
    for (const Driver& driver : machine_->drivers) {
      ASSERT_FALSE(is_switched_off(driver) && start.lists(driver)) << story_ << driver.name << " is back.";
    }
    ASSERT_TRUE(!expected.works || start.is_as_good_as(expected) ||
                troubles_[way].is_exception(*machine_, expected, start))
        << story_ << "ocl-icd gave:\n"
        << expected.output << "This start gave:\n"
        << start.output;
  }

  void let_happen(const Event& event) {
    if (event.kind == Event::Kind::variable_changes || event.kind == Event::Kind::drivers_are_mended) {
      if (event.kind == Event::Kind::variable_changes) set_variable(kVariable, is_variable_set() ? "" : "11.0.0");
      if (event.kind == Event::Kind::drivers_are_mended) mend_drivers();
      for (const Way way : kWaysOfClshim) troubles_[way].note_change();
    } else if (event.kind == Event::Kind::interrupted_start) {
      for (const Way way : kWaysOfClshim) interrupt(way, event);
    } else {
      const Start expected = run_starts(Way::ocl_icd, event)[0];
      for (const Way way : kWaysOfClshim) {
        const std::vector<Start> starts = run_starts(way, event);
        for (const Start& start : starts) note(way, start);
        if (event.kind == Event::Kind::other_script && event.script == Event::Script::errs) continue;  // it is wrong
        for (const Start& start : starts) ASSERT_NO_FATAL_FAILURE(compare(way, expected, start));
      }
    }
  }

  void mend_drivers() {
    for (Driver& driver : machine_->drivers) {
      if (!is_among(driver.health, {Health::crashing, Health::hanging, Health::crashing_in_program})) continue;
      driver.health = Health::sound;
      std::ofstream(install(driver).file, std::ios::app) << "mended";
    }
  }

  static bool is_variable_set() { return std::getenv(kVariable) != nullptr; }

  auto interrupts() const {
    const auto is_interrupt = [](const Event& event) { return event.kind == Event::Kind::interrupted_start; };
    return std::count_if(machine_->history.begin(), machine_->history.end(), is_interrupt);
  }

  // The number of the start that must work, or nothing.
  std::optional<int> promised_start() const {
    // After a start that was ended in its trials, the next does without those of recovery, and then one without those
    // of repair.
    const bool has_ended_twice =
        troubles_.at(Way::clshim).has_ended_twice() || troubles_.at(Way::drop_in).has_ended_twice();
    int promised = interrupts() == 0 ? 1 : has_ended_twice ? 3 : 2;
    for (const Driver& driver : machine_->drivers) {
      const std::optional<int> lost = starts_lost_to(driver, *machine_, is_variable_set());
      if (!lost) return std::nullopt;
      promised += *lost;
    }
    return promised;
  }

  bool is_repair_promised(Way way) {
    const auto stands_in_the_way = [&](const Driver& other) {
      const bool keeps_libopencl = machine_->habit == Habit::hands_on && way == Way::clshim && is_registered(other);
      const bool has_no_trial =
          is_among(other.health, {Health::slow, Health::crashing_in_trials}) && is_registered(other);
      const bool takes_the_blame = machine_->has_layer && other.health != Health::sound;  // layers hide who crashed
      return keeps_libopencl || has_no_trial || takes_the_blame;
    };
    return machine_->has_helper && machine_->has_cache && interrupts() < 2 && !troubles_[way].has_ended_twice() &&
           std::none_of(machine_->drivers.begin(), machine_->drivers.end(), stands_in_the_way);
  }

  void demand_what_is_promised() {
    story_ += "Then it is started again and again.\n";
    const Event plain{Event::Kind::start, {}, {}};
    const Start expected = run_starts(Way::ocl_icd, plain)[0];
    const std::optional<int> promised = promised_start();
    for (const Way way : kWaysOfClshim) {
      const bool gets_repair = is_repair_promised(way);
      for (int number = 1; number <= promised.value_or(2) + 1; ++number) {
        const Start start = run_starts(way, plain)[0];
        note(way, start);
        ASSERT_NO_FATAL_FAILURE(compare(way, expected, start));
        if (!promised || number < *promised) continue;
        ASSERT_FALSE(start.has_died) << story_ << "Start " << *promised << " should work.\n" << start.output;
        for (const Driver& driver : machine_->drivers) {
          const bool is_repaired = needs_repair(driver) && gets_repair && !troubles_[way].has_killed(driver);
          const bool is_due = driver.health == Health::sound && (is_registered(driver) || is_repaired);
          ASSERT_TRUE(!is_due || start.lists(driver)) << story_ << driver.name << " is missing.\n" << start.output;
        }
      }
    }
  }

  static constexpr Way kWaysOfClshim[] = {Way::clshim, Way::drop_in};

  std::optional<Machine> machine_;
  std::map<Way, Trouble> troubles_;
  std::string story_;
  int pauses_ = 0;
};

TEST_P(Machines, AreNeverWorseThanWithOclIcd) {
  for (std::uint32_t seed = GetParam(); seed < GetParam() + kSeedsInATest; ++seed) try_machine(seed);
}

std::uint32_t seed_count() {
  return static_cast<std::uint32_t>(
      clshim_impl::parse_number(clshim_impl::os::variable("TEST_MACHINES")).value_or(kUsualSeeds));
}

INSTANTIATE_TEST_SUITE_P(FromSeed, Machines, testing::Range(0U, seed_count(), kSeedsInATest),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace test::parity
