// What makes an entry of the program cache stale, and where entries are kept.
#include <clshim/kit.hpp>
#include <random>
#include <thread>

#include "kit/os.hpp"
#include "kit/program_cache.hpp"
#include "support/sandbox.hpp"

namespace test {
namespace {

namespace fs = std::filesystem;
using clshim_impl::os::list_folder;

Fake only_driver(const Config& config = {}) {
  if (kIsWindows) set_variable("CLSHIM_DRIVERS", "registered");  // Wine's OpenCL.dll knows no fakes
  return Fake::registered("Only", config);
}

bool is_hit(const clshim::Device& device, const std::string& source = "source", const std::string& options = "") {
  bool hit = false;
  EXPECT_TRUE(clshim::ProgramCache().build(clshim::Context(device), device, source, options, &hit));
  return hit;
}

// The examples of FIPS 180-4, and the lengths around which the padding needs a second block.
TEST(Sha256, GivesThePublishedDigests) {
  const Config expected = {
      {"", "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"},
      {"abc", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"},
      {"abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq",
       "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1"},
      {std::string(1'000'000, 'a'), "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0"},
      {std::string(55, '\xff'), "aadaed00a3c5fbb8072ae7f1984ba8199fbe5272de427d11eaf31583af37db51"}};
  for (const auto& [message, digest] : expected) EXPECT_EQ(clshim_impl::cache::sha256(message), digest);
}

TEST(Cache, TheKeyHoldsSourceOptionsPlatformDriverVersionAndExtensions) {
  set_variable("CLSHIM_DRIVERS", "registered");
  Fake::registered("a", {{"name", "Same"}, {"devices", "3.0,3.0"}, {"last_extensions", "cl_khr_fp64"}});
  Fake::registered("b", {{"name", "Same"}, {"driver_version", "2"}});
  Fake::registered("c", {{"name", "Other"}});
  Fake::registered("d", {{"name", "Refusing"}, {"fault", "error"}, {"at", "clCreateProgramWithBinary"}});
  for (const clshim::Device& device : clshim::devices()) {
    EXPECT_FALSE(is_hit(device) || is_hit(device, "sourc", "e") || is_hit(device, "source", "-O"));
    EXPECT_EQ(is_hit(device), device.info<CL_DEVICE_NAME>() != "Refusing device");
  }
  EXPECT_EQ(list_folder(path("cache/clshim/programs")).size(), 15U);
}

TEST(Cache, TheKeyHoldsTheVariablesOfDriversAndNoOthers) {
  only_driver();
  const clshim::Device device = clshim::pick_device();
  is_hit(device);
  for (const char* variable : {"DISPLAY", "GPUS", "InjectApiBuildOptions", "CUDA_VISIBLE_DEVICES", "POCL_CACHE_DIR"}) {
    set_variable(variable, "-w");
    EXPECT_TRUE(is_hit(device)) << variable;
  }
  for (const char* variable :
       {"RUSTICL_FEATURES", "POCL_EXTRA_BUILD_FLAGS", "AMD_OCL_LINK_OPTIONS", "GPU_ENABLE_WAVE32_MODE", "ACO_DEBUG",
        "IGC_EnableDPEmulation", "NEO_OCL_InjectInternalBuildOptions", "CLVK_CLSPV_OPTIONS", "NEOReadDebugKeys",
        "OverrideDefaultFP64Settings", "CL_CONFIG_CPU_VECTORIZER_MODE"}) {
    set_variable(variable, "-w");
    EXPECT_FALSE(is_hit(device)) << variable;
    EXPECT_TRUE(is_hit(device)) << variable;
  }
}

TEST(Cache, ABinaryThatHoldsTheSourceIsNotStored) {
  only_driver({{"binary", "header kernel void k() {} footer"}});
  const clshim::Device device = clshim::pick_device();
  std::string why_not;
  clshim::ProgramCache().build(clshim::Context(device), device, "kernel void k() {}", "", nullptr, &why_not);
  EXPECT_THAT(why_not, HasSubstr("holds the source"));
  EXPECT_THAT(list_folder(path("cache/clshim/programs")), IsEmpty());
}

// Each start is a process of its own. Any library stands in for the driver's compiler.
class CachedStarts : public testing::Test {
 protected:
  static bool hits(const std::string& source = "source") {
    const Ran ran = run({TEST_CACHE_CLIENT, source});
    EXPECT_THAT(ran.out, testing::AnyOf(StartsWith("hit"), StartsWith("built"))) << ran.error;
    return ran.out[0] == 'h';
  }

  // All versions have the same time, as in a reproducible package.
  std::string install_compiler(const std::string& folder, const std::string& flavour,
                               const std::string& stem = "compiler") const {
    fs::create_directories(fs::u8path(path(folder)));
    const std::string name = folder + '/' + stem + TEST_LIBRARY_SUFFIX;
    fs::remove(fs::u8path(path(name)));
    std::string file = Fake(flavour, name, {}).file;
    fs::last_write_time(fs::u8path(file), time_);
    return file;
  }

 private:
  const Fake driver_ = only_driver();
  const fs::file_time_type time_ = fs::file_time_type::clock::now() - std::chrono::hours(1);
};

TEST_F(CachedStarts, AReplacedCompilerBuildsAgain) {
  for (const char* when : {"TEST_OPEN_AT_START", "TEST_OPEN_TO_COMPILE"}) {
    set_variable(when, install_compiler(when, "layer"));
    fs::remove_all(fs::u8path(path("cache")));
    EXPECT_FALSE(hits()) << when;
    EXPECT_TRUE(hits()) << when;
    install_compiler(when, "newer_layer");
    EXPECT_FALSE(hits()) << when;
    EXPECT_TRUE(hits()) << when;
    set_variable(when, "");
  }
}

TEST_F(CachedStarts, ALibraryMayMoveButNotGiveWayToAnother) {
  set_variable("TEST_OPEN_AT_START", install_compiler("first", "layer"));
  EXPECT_FALSE(hits());
  set_variable("TEST_OPEN_AT_START", install_compiler("moved", "layer"));
  EXPECT_TRUE(hits());
  set_variable("TEST_OPEN_AT_START", install_compiler("other", "newer_layer"));
  EXPECT_FALSE(hits());
}

#ifndef _WIN32
TEST_F(CachedStarts, ACompilerThatIsNotLoadedYetMayBeShadowed) {
  install_compiler("usual", "layer");
  install_compiler("newer", "newer_layer");
  set_variable("TEST_OPEN_TO_COMPILE", "compiler.so");
  for (const char* folder : {"usual", "newer"}) {
    set_variable("LD_LIBRARY_PATH", path(folder));
    EXPECT_FALSE(hits());
    EXPECT_TRUE(hits());
  }
}

TEST_F(CachedStarts, AnUpdateWhileTheProgramRunsDoesNotPassOldCodeOffAsNew) {
  const std::string compiler = install_compiler("lib", "layer");
  open_library(compiler);
  install_compiler("lib", "newer_layer");
  EXPECT_FALSE(is_hit(clshim::pick_device()));
  EXPECT_TRUE(is_hit(clshim::pick_device()));
  set_variable("TEST_OPEN_AT_START", compiler);
  EXPECT_FALSE(hits());
}

// The fake opens libbackend.so by name. Nothing about that name says that it is a compiler.
TEST_F(CachedStarts, NoHistoryGivesOldCodeOrAMissWithoutACause) {
  const char* const flavours[] = {"layer", "newer_layer"};
  for (const char* moment : {"clCreateContext", "clCreateProgramWithSource"}) {
    only_driver({{"backend_at", moment}});
    std::mt19937 random(38);
    std::map<std::string, unsigned> built_by;  // the compiler of each source and variable
    unsigned compiler = 0;
    std::string bundle = moment;
    std::string variable = "a";
    install_compiler(bundle, flavours[compiler], "libbackend");
    for (int step = 0; step < 120; ++step) {
      const auto change = random() % 12;
      if (change < 2) {
        const std::string stem = change == 0 ? "libwidgets" : "libplugin" + std::to_string(step);
        set_variable(random() % 2 == 0 ? "TEST_OPEN_AT_START" : "TEST_OPEN_LATER",
                     install_compiler("host", flavours[random() % 2], stem));
      } else if (change == 2) {
        install_compiler(bundle, flavours[compiler ^= 1U], "libbackend");
      } else if (change == 3) {
        fs::rename(fs::u8path(path(bundle)), fs::u8path(path(bundle + '+')));
        bundle += '+';
      } else if (change == 4) {
        variable = variable == "a" ? "b" : "a";
      } else {
        set_variable("LD_LIBRARY_PATH", path(bundle));
        set_variable("AMD_OCL_BUILD_OPTIONS", "-D" + variable);
        const std::string source = moment + std::to_string(random() % 3);
        const auto known = built_by.find(source + variable);
        ASSERT_EQ(hits(source), known != built_by.end() && known->second == compiler) << moment << " step " << step;
        built_by[source + variable] = compiler;
      }
    }
  }
}

TEST_F(CachedStarts, ACompilerThatIsInstalledAheadOfTheOldCountsAndIsNamedInTheLog) {
  only_driver({{"backend_at", "clCreateProgramWithSource"}});
  set_variable("LD_LIBRARY_PATH", path("ahead") + ':' + path("usual"));
  const std::string old = install_compiler("usual", "layer", "libbackend");
  EXPECT_FALSE(hits());
  EXPECT_TRUE(hits());
  install_compiler("ahead", "newer_layer", "libbackend");
  set_variable("CLSHIM_LOG", "info");
  EXPECT_THAT(run({TEST_CACHE_CLIENT}).error, HasSubstr("the program is compiled, because " + old + " has changed"));
  EXPECT_TRUE(hits());
}
#endif

TEST_F(CachedStarts, ASmallLimitRemovesNobodyElsesEntries) {
  only_driver({{"binary", std::string(10'000, 'x')}});
  const auto build_three = [](const std::string& source) {
    return hits(source + "1") + hits(source + "2") + hits(source + "3");
  };
  EXPECT_EQ(build_three("shared"), 0);
  set_variable("TEST_LIMIT", "15000");
  EXPECT_EQ(build_three("own"), 0);
  EXPECT_TRUE(hits("own3"));
  EXPECT_FALSE(hits("own1"));
  set_variable("TEST_LIMIT", "");
  EXPECT_EQ(build_three("shared"), 3);
}

TEST_F(CachedStarts, UnderALayerTheCacheIsLeftAlone) {
  const std::string layer = Fake("layer", "layer" TEST_LIBRARY_SUFFIX, {}).file;
  for (const bool is_stored : {false, true}) {
    set_variable("OPENCL_LAYERS", layer);
    EXPECT_FALSE(hits());
    set_variable("OPENCL_LAYERS", "");
    EXPECT_EQ(hits(), is_stored);
  }
}

TEST(CacheSize, StaysWithinItsLimitAndLeavesOtherFilesAlone) {
  only_driver({{"binary", std::string(10'000, 'x')}});
  const clshim::Device device = clshim::pick_device();
  const Strings kept = {write_file("programs/notes.program3", ""), write_file("programs/12ab.program5.Writer", "")};
  const Strings gone = {write_file("programs/12ab.program3.Writer", ""), write_file("programs/34.program5.Died00", "")};
  fs::last_write_time(fs::u8path(gone[1]), fs::file_time_type::clock::now() - std::chrono::hours(2));
  const clshim::ProgramCache cache{path("programs"), 400'000};
  std::uint64_t total = 0;
  for (int i = 0; i < 60; ++i) {
    cache.build(clshim::Context(device), device, std::to_string(i));
    total = 0;
    for (const std::string& file : list_folder(cache.folder)) total += clshim_impl::os::file_info(file).size;
    ASSERT_LE(total, cache.max_bytes);
  }
  EXPECT_GT(total, cache.max_bytes * 3 / 4);
  EXPECT_THAT(kept, Each(testing::Truly(exists)));
  EXPECT_THAT(gone, Each(Not(testing::Truly(exists))));
}

TEST(CacheSize, DropsTheEntriesThatWereUsedLongestAgo) {
  only_driver({{"binary", std::string(100'000, 'x')}});
  const clshim::Device device = clshim::pick_device();
  const clshim::ProgramCache cache{path("programs"), 400'000};
  const auto is_found = [&](const char* source) {
    for (const std::string& file : list_folder(cache.folder)) {
      fs::last_write_time(fs::u8path(file), fs::last_write_time(fs::u8path(file)) - std::chrono::minutes(1));
    }
    bool hit = false;
    cache.build(clshim::Context(device), device, source, "", &hit);
    return hit;
  };
  for (const char* source : {"used again", "oldest", "newer", "used again", "newest"}) is_found(source);
  EXPECT_TRUE(is_found("newest"));
  EXPECT_TRUE(is_found("used again"));
  EXPECT_FALSE(is_found("oldest"));
}

TEST(CacheSize, WritersThatTrimDoNotDisturbEachOther) {
  only_driver();
  const clshim::Device device = clshim::pick_device();
  const clshim::Context context(device);
  const auto write = [&](int writer) {
    for (int i = 0; i < 25; ++i) {
      std::string why_not;
      clshim::ProgramCache{"", 20'000}.build(context, device, std::to_string(writer * 100 + i), "", nullptr, &why_not);
      EXPECT_EQ(why_not, "");
    }
  };
  std::vector<std::thread> writers(8);
  int number = 0;
  for (std::thread& writer : writers) writer = std::thread(write, ++number);
  for (std::thread& writer : writers) writer.join();
}

class OwnCache : public testing::Test {
 protected:
  OwnCache() {
    request.size = sizeof request;
    request.source_count = 1;
    request.sources = &source;
    request.why_not_stored = &why_not;
    request.user_data = this;
    request.load = [](const char* name, void* bytes, size_t room, void* self) {
      const std::string& entry = static_cast<OwnCache*>(self)->entries[name];
      entry.copy(static_cast<char*>(bytes), room);
      return entry.size();
    };
    request.store = [](const char* name, const void* bytes, size_t size, void* self) -> cl_bool {
      static_cast<OwnCache*>(self)->entries[name].assign(static_cast<const char*>(bytes), size);
      return CL_TRUE;
    };
    request.before_compiling = [](void* self) { static_cast<OwnCache*>(self)->events += "notice, "; };
  }

  std::string outcome() {
    events.clear();
    cl_bool hit = CL_FALSE;
    EXPECT_NE(clshim_build_program(cl.context, cl.device, &request, &hit, nullptr), nullptr);
    events += hit != CL_FALSE ? "hit" : "built";
    if (why_not != nullptr) events += std::string(": ") + why_not;
    clshim_free_text(std::exchange(why_not, nullptr));
    return events;
  }

  const Fake driver = only_driver();
  const Objects cl;
  const char* source = "source";
  char* why_not = nullptr;
  clshim_build_request request{};
  Config entries;
  std::string events;
};

TEST_F(OwnCache, HasTheChecksOfTheFolder) {
  EXPECT_EQ(outcome(), "notice, built");
  EXPECT_EQ(outcome(), "hit");
  std::string& entry = entries.begin()->second;
  const std::string sound = entry;
  for (const std::string& bad : {sound.substr(0, sound.size() - 1), sound + 'x', std::string("\n")}) {
    entry = bad;
    EXPECT_EQ(outcome(), "notice, built");
  }
  source = "other";
  outcome();
  for (auto& named : entries) named.second = sound;
  EXPECT_EQ(outcome(), "notice, built");
  EXPECT_FALSE(exists(path("cache/clshim/programs")));
}

TEST_F(OwnCache, CanReadTheFilesOfAFolderWithoutWriting) {
  const clshim_build_request with_callbacks = request;
  request.load = nullptr;
  request.store = nullptr;
  outcome();
  for (const std::string& file : list_folder(path("cache/clshim/programs"))) {
    entries[clshim_impl::os::file_name(file)] = read_file(file);
  }
  request.load = with_callbacks.load;
  EXPECT_EQ(outcome(), "hit");
  source = "other";
  EXPECT_EQ(outcome(), "notice, built: the request has no store callback");
}

TEST_F(OwnCache, SaysWhyNothingWasStored) {
  request.store = [](const char*, const void*, size_t, void*) -> cl_bool { return CL_FALSE; };
  request.load = [](const char*, void*, size_t, void*) { return SIZE_MAX; };  // as from a failed ftell
  EXPECT_THAT(outcome(), HasSubstr("store callback failed"));
  request.max_bytes = 10;
  EXPECT_THAT(outcome(), HasSubstr("larger than"));
}

TEST_F(OwnCache, TheRequestsOfEarlierReleasesEndBeforeIt) {
  request.flags = CLSHIM_CACHE_BYPASS;
  request.size = offsetof(clshim_build_request, load);
  EXPECT_EQ(outcome(), "built: the request bypasses the cache");
  request.size = offsetof(clshim_build_request, key);
  EXPECT_EQ(outcome(), "built");
  EXPECT_EQ(outcome(), "hit");
  EXPECT_THAT(entries, IsEmpty());
}

}  // namespace
}  // namespace test
