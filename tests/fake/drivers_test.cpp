// Registrations, and drivers opened directly.
#include <random>

#include "kit/base.hpp"
#include "support/parser_properties.hpp"
#include "support/sandbox.hpp"

namespace test {
namespace {

using namespace std::string_literals;

const std::string kSeparator(1, clshim_impl::os::kListSeparator);

class Drivers : public testing::Test {
 protected:
  void SetUp() override { set_variable("CLSHIM_DRIVERS", "registered"); }
};

TEST_F(Drivers, GpusComeFirstAndTiesInAChosenFolderGoByFileName) {
  set_variable("CLSHIM_DRIVERS", path("vendors"));
  Fake::registered("a-empty", {{"devices", ""}});
  Fake::registered("c-cpu");
  Fake::registered("b-cpu", {{"icd2", "1"}});
  Fake::registered("z-gpu", {{"type", "gpu"}, {"version", "1.2"}});
  EXPECT_THAT(report().platforms, ElementsAre("z-gpu", "b-cpu", "c-cpu", "a-empty"));
  cl_platform_id first = nullptr;
  EXPECT_EQ(clGetPlatformIDs(0, &first, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clGetPlatformInfo(reinterpret_cast<cl_platform_id>(0x10), CL_PLATFORM_NAME, 0, nullptr, nullptr),
            CL_INVALID_PLATFORM);
}

void* const* dispatch_data_of(cl_platform_id platform) { return reinterpret_cast<void* const* const*>(platform)[1]; }

TEST_F(Drivers, AnIcd2DriverKeepsTheDispatchDataOfAnotherLoader) {
  const Fake fake = Fake::registered("Tagged", {{"icd2", "1"}});
  const auto look_up =
      reinterpret_cast<decltype(&clGetExtensionFunctionAddress)>(fake.symbol("clGetExtensionFunctionAddress"));
  using SetData = cl_int(CL_API_CALL*)(cl_platform_id, void*);
  cl_platform_id platform = nullptr;
  void* of_loader = nullptr;
  reinterpret_cast<decltype(&clGetPlatformIDs)>(look_up("clIcdGetPlatformIDsKHR"))(1, &platform, nullptr);
  reinterpret_cast<SetData>(look_up("clIcdSetPlatformDispatchDataKHR"))(platform, &of_loader);
  EXPECT_EQ(clFinish(Objects("Tagged").queue), CL_SUCCESS);
  EXPECT_EQ(dispatch_data_of(platform), &of_loader);
}

TEST_F(Drivers, AnIcd2DriverWithoutDispatchDataGetsATableThatALoaderCanUse) {
  const Fake fake = Fake::registered("Tagged", {{"icd2", "1"}, {"null", "clFlush"}});
  const Fake half = Fake::registered("Half", {{"icd2", "half"}});
  const Objects cl("Tagged");
  EXPECT_EQ(clFinish(cl.queue), CL_SUCCESS);
  EXPECT_EQ(clGetExtensionFunctionAddressForPlatform(cl.platform, "clIcdSetPlatformDispatchDataKHR"), nullptr);
  constexpr size_t kFlush = 46;
  constexpr size_t kFinish = 47;
  void* const* const table = dispatch_data_of(cl.platform);
  ASSERT_NE(table, nullptr);
  EXPECT_EQ(reinterpret_cast<decltype(&clFinish)>(table[kFinish])(cl.queue), CL_SUCCESS);
  EXPECT_EQ(reinterpret_cast<decltype(&clFlush)>(table[kFlush])(cl.queue), CL_INVALID_OPERATION);
  EXPECT_THAT(report().about(half.icd).detail, HasSubstr("ICD 2 interface is incomplete"));
}

TEST_F(Drivers, TheListTakesLibrariesFilesAndFolders) {
  const Fake library("driver", "Zürich 北京/loose" TEST_LIBRARY_SUFFIX, {{"name", "Library"}});
  write_file("folder/x.icd", Fake("driver", "x" TEST_LIBRARY_SUFFIX, {{"name", "Folder"}}).file);
  Fake::registered("Unwanted");
  set_variable("CLSHIM_DRIVERS",
               library.file + kSeparator + Fake::registered("File").icd + kSeparator + path("folder"));
  EXPECT_THAT(report().platforms, ElementsAre("Library", "File", "Folder"));
}

TEST_F(Drivers, AListThatNamesNothingIsReported) {
  EXPECT_EQ(clshim_get_status(), CLSHIM_STATUS_NO_LIBRARY);
  EXPECT_THAT(clshim_status_text(), HasSubstr("names no driver"));
}

class VendorsVariable : public Drivers, public testing::WithParamInterface<std::string> {};
INSTANTIATE_TEST_SUITE_P(Forms, VendorsVariable, testing::Values("folder", "file", "bare name", "library", "empty"));

TEST_P(VendorsVariable, FindsTheDriverAfterThoseOfTheFileNames) {
  const Fake fake = Fake::registered("Wanted");
  const Config values = {{"folder", path("vendors")},
                         {"file", fake.icd},
                         {"bare name", "Wanted.icd"},
                         {"library", fake.file},
                         {"empty", ""}};
  set_variable("OCL_ICD_VENDORS", values.at(GetParam()));
  if (GetParam() == "bare name" || GetParam() == "empty") set_variable("OPENCL_VENDOR_PATH", path("vendors"));
  set_variable("OCL_ICD_FILENAMES", kSeparator + Fake("driver", "named" TEST_LIBRARY_SUFFIX, {{"name", "Named"}}).file);
  const bool reads_registry = kIsWindows && GetParam() == "empty";
  EXPECT_EQ(report().platforms, reads_registry ? Strings{"Named"} : (Strings{"Named", "Wanted"}));
}

std::string utf16(const std::string& text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : std::filesystem::u8path(text).u16string()) {
    const auto low = static_cast<char>(unit & 0xff);
    const auto high = static_cast<char>(unit >> 8);
    bytes += big_endian ? std::string{high, low} : std::string{low, high};
  }
  return bytes;
}

TEST_F(Drivers, AnIcdFileWorksHoweverItWasSaved) {
  const Strings forms = {"@",
                         "@\n",
                         "@\r\n",
                         "@\r",
                         "\xef\xbb\xbf@\n",
                         "  @\t \n",
                         "\n\n@\n\n",
                         "# mine\n@\n",
                         "\"@\"",
                         "@\xc2\xa0\n",
                         "@\0"s,
                         "le\xef\xbb\xbf@\r\n",
                         "be\xef\xbb\xbf@\r\n",
                         "le@",
                         "be@"};
  for (size_t i = 0; i < forms.size(); ++i) {
    const std::string name = "é 😀" + std::to_string(i);
    std::string text =
        clshim_impl::join(clshim_impl::split(forms[i], '@'), Fake("driver", name + TEST_LIBRARY_SUFFIX, {}).file);
    if (clshim_impl::starts_with(forms[i], "le") || clshim_impl::starts_with(forms[i], "be")) {
      text = utf16(text.substr(2), text[0] == 'b');
    }
    write_file("vendors/" + std::to_string(i) + ".icd", text);
  }
  const Seen seen = report();
  EXPECT_EQ(seen.platforms.size(), forms.size());
  const auto is_misread = [](const Finding& finding) { return finding.verdict == "misread"; };
  EXPECT_EQ(static_cast<size_t>(std::count_if(seen.findings.begin(), seen.findings.end(), is_misread)),
            forms.size() - 2);
}

TEST_F(Drivers, EachBadRegistrationGetsItsOwnReasonAndStopsNoOther) {
  std::string foreign = read_file(Fake::registered("Good").file);
  const size_t machine_at = kIsWindows ? static_cast<unsigned char>(foreign[0x3c]) + 4U : 18;
  foreign.replace(machine_at, 2, kIsWindows ? "\xc4\x01"s : "\x28\0"s);
  std::string needy = read_file(TEST_FAKES "/fake_dependent" TEST_LIBRARY_SUFFIX);
  needy.replace(needy.find("fake_library" TEST_LIBRARY_SUFFIX), 12, "fake_missing");
  std::filesystem::create_directory(path("vendors/folder.icd"));
  const Config contents = {
      {"stale-path", path("removed" TEST_LIBRARY_SUFFIX)},
      {"wrong-architecture", write_file("arm" TEST_LIBRARY_SUFFIX, kIsWindows ? foreign : foreign.substr(0, 64))},
      {"missing-dependency", write_file("needy" TEST_LIBRARY_SUFFIX, needy)},
      {"refused", write_file("text" TEST_LIBRARY_SUFFIX, "This is no library.")},
      {"not-opencl", Fake("pixel", "other" TEST_LIBRARY_SUFFIX, {}).file},
      {"no-platform", Fake("driver", "idle" TEST_LIBRARY_SUFFIX, {{"platforms", "0"}}).file},
      {"binary-file", foreign.substr(0, 4096)},
      {"too-large", std::string(64 * 1024 + 1, '\n')},
      {"empty", " \n"}};
  for (const auto& [verdict, content] : contents) write_file("vendors/" + verdict + ".icd", content);

  const Seen seen = report();
  EXPECT_THAT(seen.platforms, ElementsAre("Good"));
  for (const auto& [verdict, content] : contents) {
    const Finding finding = seen.about(path("vendors/" + verdict + ".icd"));
    EXPECT_EQ(finding.verdict, verdict) << finding.detail;
    EXPECT_THAT(Strings({finding.step, finding.detail, finding.remedy}), Each(Not(IsEmpty()))) << verdict;
  }
  EXPECT_EQ(seen.about(path("vendors/folder.icd")).verdict, "folder");
  EXPECT_THAT(seen.with("missing-dependency").detail, HasSubstr("fake_missing" TEST_LIBRARY_SUFFIX));
  EXPECT_THAT(seen.with("wrong-architecture").detail, HasSubstr("32-bit Arm"));
}

TEST_ON_EACH_ROUTE(Twins);

TEST_P(Twins, OneDriverRegisteredTwiceIsOnePlatformButNamesNeverMerge) {
  write_file("vendors/again.icd", Fake::registered("one", {{"name", "Same"}}).file);
  Fake::registered("two", {{"name", "Same"}});
  cl_platform_id platforms[4] = {};
  cl_uint count = 0;
  EXPECT_EQ(clGetPlatformIDs(4, platforms, &count), CL_SUCCESS);
  EXPECT_EQ(count, 2U);
  EXPECT_NE(platforms[0], platforms[1]);
}

#ifndef _WIN32
// With a system loader this is one that misreads the file; under emulation there is none.
TEST(DefaultSource, FallsBackToRegisteredDrivers) {
  // ocl-icd loads this one and then passes over it. Unloading it would make its state look like a leak.
  open_library(Fake::registered("Unlisted", {{"info", "unlisted"}}).file);
  EXPECT_EQ(clFinish(Objects().queue), CL_SUCCESS);
  EXPECT_EQ(report().source, "drivers");
}
#endif

TEST(Parsers, HoldTheirPropertiesOnSeededNoise) {
  const Strings pieces = {"OpenCL ",
                          "1",
                          "2",
                          ".",
                          "99999999999999999999",
                          ":",
                          ",",
                          ";",
                          " ",
                          "\n",
                          "\r",
                          "\t",
                          "\\",
                          "\0"s,
                          "\xff\xfe",
                          "\xfe\xff",
                          "\xef\xbb\xbf",
                          "\xc2",
                          "\xa0",
                          "\xd8",
                          "\xdc",
                          "#",
                          "\"",
                          "lib.so",
                          "clFinish",
                          "CL_INVALID_VALUE",
                          "on",
                          "gpu",
                          "/*",
                          "//",
                          "#include",
                          "-",
                          "&",
                          "driver<",
                          "*",
                          "(",
                          "calls",
                          "finding\t",
                          "fact\t",
                          "platform\t",
                          "device\t",
                          "function\t",
                          "end\n",
                          "driver\t"};
  std::mt19937 random(20240229);
  for (int round = 0; round < 5000; ++round) {
    std::string input;
    for (auto length = random() % 12; length > 0; --length) {
      input += random() % 8 == 0 ? std::string(1, static_cast<char>(random())) : pieces[random() % pieces.size()];
    }
    ASSERT_EQ(broken_property(input), "") << clshim_impl::printable(input);
  }
}

TEST(Parsers, ReadVersionsAsDriversWriteThem) {
  EXPECT_EQ(clshim_impl::parse_reported_version("OpenCL 1.2 CUDA 11.4"), 120U);
  EXPECT_EQ(clshim_impl::parse_reported_version("OpenCL 3.0"), 300U);
  EXPECT_EQ(clshim_impl::parse_reported_version(" OpenCL 2.1.5(3004.6)"), 210U);
  EXPECT_EQ(clshim_impl::parse_reported_version("OpenCL 1.10 "), 190U);
  EXPECT_EQ(clshim_impl::parse_reported_version("Mesa 22.3"), std::nullopt);
}

}  // namespace
}  // namespace test
