#include "parity/machine.hpp"

#include <random>

namespace test::parity {
namespace {

// The standard's distributions differ between libraries, and a seed must give the same machine everywhere.
class Dice {
 public:
  explicit Dice(std::uint32_t seed) : random_(seed) {}

  size_t below(size_t limit) { return random_() % limit; }
  bool one_in(size_t count) { return below(count) == 0; }

  template <class Enum>
  Enum up_to(Enum last) {
    return static_cast<Enum>(below(static_cast<size_t>(last) + 1));
  }

 private:
  std::mt19937 random_;
};

template <class Enum>
std::string word_for(Enum value, std::initializer_list<const char*> words) {
  return words.begin()[static_cast<size_t>(value)];
}

std::string driver_in_words(const Driver& driver) {
  const std::string at = std::string(" at ") + function_at(driver.moment);
  const std::string health[] = {"sound",
                                "empty",
                                "unable to make a queue",
                                "slow" + at,
                                "crashing" + at,
                                "hanging" + at,
                                "crashing while a variable is set" + at,
                                "crashing only in trials" + at,
                                "crashing only in the program" + at,
                                "hanging only in the program" + at,
                                "clashing with another script's library"};
  return driver.name + (driver.is_gpu ? ", a GPU's driver, is " : ", a processor's driver, is ") +
         word_for(driver.standing,
                  {"registered", "unregistered", "registered by a stale path", "named by a variable",
                   "registered with Windows line ends", "switched off by renaming", "switched off by an edit"}) +
         " and " + health[static_cast<size_t>(driver.health)] + ".\n";
}

}  // namespace

Machine::Machine(std::uint32_t seed) {
  Dice dice(seed);
  const size_t count = 1 + dice.below(3);
  for (const char* name : {"Green", "Red", "Mali"}) {
    const bool is_gpu = !dice.one_in(3);
    const Standing standing = dice.one_in(2)   ? Standing::registered
                              : dice.one_in(3) ? Standing::unregistered
                                               : dice.up_to(Standing::edited);
    const Health health = dice.one_in(3) ? Health::sound : dice.up_to(Health::clashing);
    const Moment moment = dice.up_to(Moment::build);
    if (drivers.size() < count) drivers.push_back({name, is_gpu, standing, health, moment});
  }
  has_layer = dice.one_in(4);
  has_helper = !dice.one_in(4);
  has_cache = !dice.one_in(8);
  sorts_platforms = !dice.one_in(6);
  takes = word_for(dice.below(4), {"first", "gpu", "second", "all"});
  habit = dice.up_to(Habit::lives_in_plugin);
  for (size_t left = dice.below(6); left > 0; --left) {
    Event event{dice.up_to(Event::Kind::drivers_are_mended), dice.up_to(Moment::build),
                dice.up_to(Event::Script::loads_library)};
    if (event.kind == Event::Kind::other_script && habit != Habit::lives_in_plugin) event.kind = Event::Kind::start;
    history.push_back(event);
    if (event.kind == Event::Kind::other_script && dice.one_in(2)) history.push_back(event);
  }
}

std::string Machine::in_words() const {
  std::string text;
  for (const Driver& driver : drivers) text += driver_in_words(driver);
  text += std::string("There is ") + (has_layer ? "a" : "no") + " layer, " + (has_helper ? "a" : "no") +
          " helper and " + (has_cache ? "a" : "no") + " cache folder. Platforms are " +
          (sorts_platforms ? "sorted.\n" : "not sorted.\n");
  return text + "The program takes this device: " + takes + ". " +
         word_for(habit, {"", "It forks after counting platforms.", "It hands its device to a library.",
                          "It is a script that runs in a plugin."}) +
         '\n';
}

const char* function_at(Moment moment) {
  constexpr const char* kFunctions[] = {"load", "clGetPlatformIDs", "clGetDeviceIDs", "clCreateContext",
                                        "clBuildProgram"};
  return kFunctions[static_cast<size_t>(moment)];
}

std::string in_words(const Event& event) {
  if (event.kind == Event::Kind::interrupted_start) return std::string("Ctrl-C at ") + function_at(event.moment);
  if (event.kind == Event::Kind::other_script) {
    return "another script " + word_for(event.script, {"uses all devices", "passes a bad pointer", "loads a library"});
  }
  return word_for(event.kind,
                  {"a start", "", "many starts at once", "", "the variable comes or goes", "the drivers are mended"});
}

}  // namespace test::parity
