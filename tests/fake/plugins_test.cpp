// clshim inside a shared object that a host loads and unloads.
#include "support/starts.hpp"

#if TEST_HAS_SYSTEM_LOADER
#include <dlfcn.h>

#include "support/child.hpp"
#endif

namespace test {
namespace {

std::string host(const std::string& plugin, const char* function) {
  return run({TEST_PLUGIN_HOST, plugin, function}).out;
}

class Plugins : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Library, Plugins, testing::Values(TEST_PLUGIN, TEST_CORE_PLUGIN));

#if defined(__GLIBC__) || defined(_WIN32)  // musl unloads nothing
TEST_P(Plugins, OneThatHasNotUsedClshimIsUnloaded) { EXPECT_EQ(host(GetParam(), "plugin_idles"), "unloaded"); }
#endif

TEST_P(Plugins, OneThatHasStateStaysLoaded) {
  Fake::chosen();
  EXPECT_EQ(host(GetParam(), "plugin_sets_an_option"), "stays");
  EXPECT_THAT(host(GetParam(), "plugin_works"), StartsWith("1 platforms, stays"));
}

// Linux destroys the library that was loaded first, and Windows the one that was loaded last.
TEST_P(Plugins, ItsDestructorMayCallAfterTheLoadersHasRun) {
  for (const char* version : {"3.0", "1.1"}) {
    const Fake loader = Fake::chosen({{"version", version}});
    if (!kIsWindows) set_variable("TEST_HOST_LIBRARY", loader.file);
    EXPECT_EQ(host(GetParam(), "plugin_works"), "1 platforms, stays, at exit 0 0 0") << version;
  }
}

#if TEST_HAS_SYSTEM_LOADER
// Otherwise it would take the calls of a later plugin that brings its own loader.
TEST_P(Plugins, TheLoaderBecomesGlobalOnlyIfThePluginIs) {
  Fake::registered("Good");
  for (const int scope : {RTLD_LOCAL, RTLD_GLOBAL}) {
    Child host([&] {
      reinterpret_cast<void (*)()>(dlsym(dlopen(GetParam(), RTLD_NOW | scope), "plugin_works"))();
      return dlsym(RTLD_DEFAULT, "clGetPlatformIDs") != nullptr ? 1 : 0;
    });
    EXPECT_EQ(WEXITSTATUS(host.wait()), scope == RTLD_GLOBAL ? 1 : 0);
  }
}
#endif

TEST(Plugin, StaysLoadedForAStartInTheBackground) {
  Fake::chosen({{"fault", "hang"}, {"at", "clGetDeviceIDs"}});
  EXPECT_EQ(host(TEST_PLUGIN, "plugin_starts_in_background"), "stays");
}

#if TEST_HAS_SYSTEM_LOADER || defined(_WIN32)  // an emulated helper is a script, and only glibc says where "." was
TEST(Plugin, FindsTheHelperBesideItAndItsUpdateGivesADriverBack) {
  set_variable("CLSHIM_DRIVERS", "registered");
  Fake::registered("Good");
  bad_driver("clGetPlatformIDs", {{"fault", "exit"}, {"while", write_file("trouble", "")}});
  copy_of(TEST_PLUGIN, "own/plugin" TEST_LIBRARY_SUFFIX);
  copy_of(TEST_HELPER, kIsWindows ? "own/clshim-helper.exe" : "own/clshim-helper");
  std::filesystem::current_path(std::filesystem::u8path(path("")));
  const std::string plugin = kIsWindows ? path("own/plugin.dll") : "./own/plugin.so";
  EXPECT_EQ(host(plugin, "plugin_works"), "");
  EXPECT_THAT(host(plugin, "plugin_works"), StartsWith("1 platforms"));
  remove_file("trouble");
  EXPECT_THAT(host(plugin, "plugin_works"), StartsWith("1 platforms"));
  write_file(plugin, read_file(plugin) + "updated");
  EXPECT_THAT(host(plugin, "plugin_works"), StartsWith("2 platforms"));
}
#endif

}  // namespace
}  // namespace test
