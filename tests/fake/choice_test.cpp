// The selector, the filter that it drives, and drivers that are skipped.
#include <CL/cl_gl.h>

#include <clshim/clshim.hpp>

#include "kit/base.hpp"
#include "support/guarded.hpp"
#include "support/starts.hpp"

namespace test {
namespace {

using clshim_impl::query_handles;
using clshim_impl::query_list;
using testing::AllOf;

constexpr char kFirst[] = "green-gpu-rtx-4090-pci-0000-01-00-0";
constexpr char kSecond[] = "green-gpu-rtx-4090-pci-0000-02-00-0";
constexpr char kRed[] = "red-gpu-radeon-6600";
constexpr char kCpu[] = "soft-cpu";

void register_four_devices() {
  Fake::registered("Green", {{"type", "gpu"},
                             {"devices", "3.0,3.0"},
                             {"buses", "1,2"},
                             {"extensions", "cl_khr_pci_bus_info"},
                             {"driver_version", "470.57.02"},
                             {"device_name", "RTX 4090"}});
  Fake::registered(
      "Red", {{"type", "gpu"}, {"driver_version", "Mesa 22.3.6"}, {"device_name", "Radeon 6600 (navi23, LLVM 15)"}});
  Fake::registered("Soft", {{"driver_version", "3.1+debian"}, {"device_name", "Evergreen processor"}});
}

Strings ids_of(const std::vector<cl_device_id>& devices) {
  Strings ids;
  for (cl_device_id device : devices) ids.emplace_back(clshim_device_id(device));
  return ids;
}

// What a program that knows nothing of clshim sees.
Strings listed(cl_device_type type = CL_DEVICE_TYPE_ALL) {
  std::vector<cl_device_id> all;
  for (cl_platform_id platform : query_handles<cl_platform_id>(clGetPlatformIDs)) {
    for (cl_device_id device : query_handles<cl_device_id>(clGetDeviceIDs, platform, type)) all.push_back(device);
  }
  return ids_of(all);
}

// The device's ID, or the reason why there is none.
std::string picked(const char* selector) {
  char* why_not = nullptr;
  cl_device_id device = clshim_pick_device(selector, &why_not);
  EXPECT_NE(device == nullptr, why_not == nullptr);
  std::string outcome = why_not != nullptr ? why_not : clshim_device_id(device);
  clshim_free_text(why_not);
  return outcome;
}

TEST_ON_EACH_ROUTE(Choice);

TEST_P(Choice, EachKindOfTermPicksItsDevice) {
  register_four_devices();
  const Config expected = {{"", kFirst},
                           {"CPU", kCpu},
                           {"accelerator, cpu, gpu", kCpu},
                           {kSecond, kSecond},
                           {"0000:02:00.0", kSecond},
                           {"2", kRed},
                           {"6600", kRed},
                           {"RADEON", kRed},
                           {"red", kRed},
                           {"(navi23, LLVM", kRed},
                           {"green", kFirst},
                           {"green&cpu", kCpu},
                           {"accelerator; cpu; gpu", kCpu},
                           {"\"RTX 3060\", 'Radeon 6600'", kRed},
                           {" \"-rtx;gpu\" ", kRed},
                           {"green&gpu", kFirst},
                           {"fakes", kFirst},
                           {"-rtx", kRed},
                           {"-gpu", kCpu},
                           {"gpu,-0", kSecond},
                           {"-rtx & driver < 470.100", kRed},
                           {"-rtx&driver<470.57", kFirst},
                           {"-driver<=470", "no device"},
                           {"driver=22.3", kRed},
                           {"driver!=470,-gpu", kCpu},
                           {"driver>22.3.5&-", "the selector"}};
  for (const auto& [selector, outcome] : expected)
    EXPECT_THAT(picked(selector.c_str()), StartsWith(outcome)) << selector;
  EXPECT_EQ(picked(nullptr), kFirst);
}

// In order of preference.
Strings all_picked(const char* selector) {
  Strings ids;
  for (const clshim::Device& device : clshim::pick_devices(selector)) ids.push_back(device.id());
  return ids;
}

TEST_P(Choice, RequirementsGiveEverySuitableDeviceInOrder) {
  Fake::registered("Soft", {{"claims_images", "1"}, {"memory", "32768"}, {"unified", "1"}});
  Fake::registered("Chip",
                   {{"type", "gpu"}, {"claims_images", "1"}, {"memory", "512"}, {"unified", "1"}, {"devices", "1.1"}});
  Fake::registered("Card", {{"type", "gpu"}, {"memory", "1536"}, {"extensions", "cl_khr_fp64 cl_APPLE_gl_sharing"}});
  const std::string soft = "soft-cpu";
  const std::string chip = "chip-gpu-chip-device";
  const std::string card = "card-gpu-card-device";
  const std::map<std::string, Strings> expected = {{"has=images", {chip, soft}},
                                                   {"has = cl_khr_fp64", {card}},
                                                   {"has=cl_APPLE_gl_sharing", {card}},
                                                   {"has=cl_khr_fp", {}},
                                                   {"-has=images", {card}},
                                                   {"has=images&memory>=512M", {chip, soft}},
                                                   {"has=images&memory>512 MiB", {soft}},
                                                   {"memory=1.5GB", {card}},
                                                   {"memory<=536870912", {chip}},
                                                   {"memory>=1t", {}},
                                                   {"version>=1.2", {card, soft}},
                                                   {"version=1", {chip}},
                                                   {"version!=3.0", {chip}},
                                                   {"discrete,integrated", {card, chip}},
                                                   {"integrated,cpu,gpu", {chip, soft, card}}};
  for (const auto& [selector, ids] : expected) EXPECT_EQ(all_picked(selector.c_str()), ids) << selector;
  EXPECT_THROW(all_picked("memory>lots"), clshim::Error);

  cl_device_id room_for_one[2] = {};
  cl_uint count = 0;
  EXPECT_EQ(clshim_pick_devices(nullptr, 1, room_for_one, &count, nullptr), CL_SUCCESS);
  EXPECT_EQ(count, 3U);
  EXPECT_THAT(room_for_one, ElementsAre(clshim_pick_device("", nullptr), nullptr));
}

TEST_P(Choice, TheGlSharingQueryGivesNoHiddenDevice) {
  Fake::registered("Green", {{"type", "gpu"}, {"devices", "3.0,3.0,3.0"}, {"extensions", "cl_khr_gl_sharing"}});
  set_variable("CLSHIM_DEVICES", "1,0");
  const std::vector<cl_platform_id> platforms = query_handles<cl_platform_id>(clGetPlatformIDs);
  const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                              reinterpret_cast<cl_context_properties>(platforms.at(0)), 0};
  const auto ask = reinterpret_cast<decltype(&clGetGLContextInfoKHR)>(
      clGetExtensionFunctionAddressForPlatform(platforms[0], "clGetGLContextInfoKHR"));
  EXPECT_EQ(ids_of(query_list<cl_device_id>(ask, properties, CL_DEVICES_FOR_GL_CONTEXT_KHR)), listed());
  size_t size = 1;
  EXPECT_EQ(ask(properties, CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR, 0, nullptr, &size), CL_SUCCESS);
  EXPECT_EQ(size, 0U);
  cl_device_id only_one = nullptr;
  EXPECT_EQ(ask(properties, CL_DEVICES_FOR_GL_CONTEXT_KHR, sizeof(void*), &only_one, nullptr), CL_INVALID_VALUE);
}

TEST(Typing, VariablesAreReadWithTheQuotesThatWindowsKeeps) {
  register_four_devices();
  set_variable("CLSHIM_DEVICES", "\"cpu;radeon\"");
  set_variable("CLSHIM_SKIP_DRIVERS", "\"other\";\"green\"");
  set_variable("CLSHIM_RECOVER", "\"0\" ");
  EXPECT_THAT(listed(), ElementsAre(kCpu, kRed));
  EXPECT_EQ(report().ids().size(), 2U);
  EXPECT_EQ(report().with("malformed").verdict, "none");
}

TEST(Typing, ARegistrationMayHaveItsSuffixInCapitals) {
  const Fake one("driver", "one" TEST_LIBRARY_SUFFIX, {{"name", "One"}});
  const Fake two("driver", "two" TEST_LIBRARY_SUFFIX, {{"name", "Two"}});
  const std::string icd = write_file("ONE.ICD", one.file);
  write_file("folder/Two.Icd", two.file);
  set_variable("CLSHIM_DRIVERS", '"' + icd + '"' + clshim_impl::os::kListSeparator + '"' + path("folder") + '"');
  EXPECT_THAT(report().platforms, ElementsAre("One", "Two"));
  EXPECT_THAT(report().with("misread").remedy, HasSubstr("ONE.icd"));
}

TEST(Typing, MessagesAboutOptionsNameNoVariable) {
  register_four_devices();
  const Strings& log = capture_log(CLSHIM_LOG_INFO);
  for (const auto& [name, value] : Config{{"devices", "nonsense"},
                                          {"skip_drivers", "red"},
                                          {"max_version", "1.1"},
                                          {"drivers", "registered"},
                                          {"library", "other"}}) {
    ASSERT_EQ(clshim_set_option(name.c_str(), value.c_str()), CL_SUCCESS);
  }
  const Seen seen = report();
  Strings said = log;
  said.push_back(seen.summary);
  for (const Finding& finding : seen.findings)
    said.push_back(finding.subject + finding.detail + finding.remedy + finding.origin);
  for (const SeenDevice& device : seen.devices) said.push_back(device.hidden);
  EXPECT_THAT(said, AllOf(Contains(HasSubstr("the option devices")), Contains(HasSubstr("skip_drivers has"))));
  EXPECT_THAT(said, Each(AllOf(Not(HasSubstr("CLSHIM_")), Not(HasSubstr("variable")))));
}

TEST_P(Choice, AFaultySelectorIsNamedWithTheDevices) {
  register_four_devices();
  for (const char* term : {"-", "gpu&", "driver<new", "memory>4", "memory>1X", "memory>99999999999T", "version>=new",
                           "has>images", "has=", "speed>1", "--gpu", "nonsense"}) {
    EXPECT_THAT(picked(term), AllOf(HasSubstr('"' + std::string(term) + '"'), HasSubstr("RTX 4090"), HasSubstr(kCpu)));
  }
}

TEST_P(Choice, ARefusalNamesWhatEachDeviceMissedAndWhatItHas) {
  Fake::registered("Small", {{"type", "gpu"}, {"claims_images", "1"}, {"memory", "256"}, {"driver_version", "390.1"}});
  Fake::registered("Old", {{"devices", "1.0"}});
  EXPECT_THAT(picked("gpu&has=images&memory>=512M&version>=1.1"),
              AllOf(HasSubstr("(ID small-gpu-small-device): the selector asks for memory>=512M (it has 256 MiB);"),
                    HasSubstr("(ID old-cpu): the selector asks for gpu (it is of the type cpu) and has=images (it "
                              "lacks that) and version>=1.1 (it has 1.0)")));
  EXPECT_THAT(picked("discrete,1&has=images,-small&driver<470"),
              AllOf(HasSubstr("has \"-small&driver<470\" (it has 390.1)"),
                    HasSubstr("discrete (it is of the type cpu), or has=images")));
}

// A value of CLSHIM_DEVICES, and the devices that are then shown.
class AllowedByApplication : public testing::TestWithParam<std::pair<const char*, Strings>> {};
INSTANTIATE_TEST_SUITE_P(
    Variables, AllowedByApplication,
    testing::Values(std::pair{"gpu", Strings{"good-gpu-arc"}}, std::pair{"gpu,cpu", Strings{"good-gpu-arc", kCpu}},
                    std::pair{"-nothing", Strings{kCpu, "good-gpu-arc"}},
                    std::pair{"memory>lots", Strings{kCpu, "good-gpu-arc"}}, std::pair{"geforce,nvidia", Strings{}},
                    std::pair{"plain-gpu-plain-device", Strings{}},
                    std::pair{"gtx680", Strings{"bad-gpu-nvidia-geforce-gtx-680"}},
                    std::pair{"bad-gpu-nvidia-geforce-gtx-680,cpu", Strings{"bad-gpu-nvidia-geforce-gtx-680", kCpu}}));

TEST_P(AllowedByApplication, IsWhatTheUserChoosesAmong) {
  Fake::registered("Bad", {{"type", "gpu"}, {"claims_images", "1"}, {"device_name", "NVIDIA GeForce GTX 680"}});
  Fake::registered("Plain", {{"type", "gpu"}});
  Fake::registered("Good", {{"type", "gpu"}, {"claims_images", "1"}, {"device_name", "Arc"}});
  Fake::registered("Soft", {{"claims_images", "1"}});
  if (kIsWindows) set_variable("CLSHIM_DRIVERS", "registered");  // Wine's OpenCL.dll knows no fakes
  ASSERT_EQ(clshim_set_option("devices", "cpu,has=images,-nvidia"), CL_SUCCESS);
  set_variable("CLSHIM_DEVICES", GetParam().first);
  EXPECT_EQ(listed(), GetParam().second);
  if (!GetParam().second.empty()) return;
  EXPECT_THAT(picked(""), HasSubstr("the option devices"));
}

TEST_P(Choice, TheVariableFiltersAndOrders) {
  register_four_devices();
  set_variable("CLSHIM_DEVICES", std::string("cpu,") + kSecond + ",gpu,-radeon");
  EXPECT_THAT(listed(), ElementsAre(kCpu, kSecond, kFirst));
  EXPECT_THAT(listed(CL_DEVICE_TYPE_DEFAULT), ElementsAre(kCpu, kSecond));
  EXPECT_EQ(clshim_impl::query_text(clGetPlatformInfo, nullptr, CL_PLATFORM_NAME), "Soft");
  EXPECT_EQ(clshim_find_device(kRed), nullptr);
  const Seen seen = report();
  ASSERT_THAT(seen.ids(), ElementsAre(kCpu, kSecond, kFirst, kRed));
  EXPECT_THAT(seen.devices[3].hidden, HasSubstr("-radeon"));
  EXPECT_EQ(seen.devices[0].hidden, "");
  EXPECT_THAT(seen.summary, HasSubstr("3 devices"));
}

TEST_P(Choice, AContextFromATypeHoldsOnlyWhatIsShown) {
  register_four_devices();
  ASSERT_EQ(clshim_set_option("devices", kSecond), CL_SUCCESS);
  for (const cl_device_type type :
       std::vector<cl_device_type>{CL_DEVICE_TYPE_DEFAULT, CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL}) {
    cl_context context = clCreateContextFromType(nullptr, type, nullptr, nullptr, nullptr);
    EXPECT_THAT(ids_of(query_list<cl_device_id>(clGetContextInfo, context, CL_CONTEXT_DEVICES)), ElementsAre(kSecond));
  }
  cl_int status = CL_SUCCESS;
  EXPECT_EQ(clCreateContextFromType(nullptr, CL_DEVICE_TYPE_CPU, nullptr, nullptr, &status), nullptr);
  EXPECT_EQ(status, CL_DEVICE_NOT_FOUND);
}

TEST_P(Choice, AVariableThatMatchesNothingLeavesNoPlatformAndSaysSo) {
  register_four_devices();
  set_variable("CLSHIM_DEVICES", "nonsense");
  const Strings& log = capture_log(CLSHIM_LOG_WARN);
  cl_uint count = 1;
  EXPECT_EQ(clGetPlatformIDs(0, nullptr, &count), -1001);
  EXPECT_EQ(count, 0U);
  EXPECT_THAT(log, Contains(AllOf(HasSubstr("nonsense"), HasSubstr(kRed))));
  EXPECT_EQ(clshim_get_status(), CLSHIM_STATUS_NO_DEVICE);
}

TEST_P(Choice, AMalformedSelectorHidesNothing) {
  register_four_devices();
  EXPECT_EQ(clshim_set_option("devices", "gpu,driver<"), CL_INVALID_VALUE);
  set_variable("CLSHIM_DEVICES", "cpu,driver<");
  EXPECT_EQ(listed().size(), 4U);
  EXPECT_THAT(report().with("malformed").detail, AllOf(HasSubstr("\"driver<\""), HasSubstr(kRed)));
}

class Skipping : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Patterns, Skipping, testing::Values("mesa*", "MESA", "other, m?sa.icd", "libgallium*"));

TEST_P(Skipping, KeepsADriverOutOfTheProcessAndInTheReports) {
  Fake::registered("Good");
  const Fake bad("driver", "libgallium" TEST_LIBRARY_SUFFIX, {{"marker", path("marker")}});
  const std::string icd = write_file("vendors/mesa.icd", bad.file);
  write_file("vendors/again.icd", bad.file);
  set_variable("CLSHIM_SKIP_DRIVERS", GetParam());
  set_variable("CLSHIM_GUARD_HELPER", TEST_HELPER);
  for (const Seen& seen : {report(), report(CLSHIM_REPORT_DIAGNOSIS)}) {
    EXPECT_THAT(seen.platforms, ElementsAre("Good"));
    EXPECT_EQ(seen.about(icd).verdict, "skipped");
  }
  EXPECT_EQ(loads(), 0U);
}

TEST_F(Guard, ADeviceThatFailedItsTrialIsUnusableInEveryReportAndIsNotPicked) {
  Fake::registered("Wrong", {{"type", "gpu"}, {"wrong", "1"}});
  Fake::registered("Soft");
  EXPECT_EQ(picked(""), kCpu);
  EXPECT_THAT(picked("gpu"), HasSubstr("Wrong device (ID wrong-gpu-wrong-device): in its trial"));
  for (const auto kind : {CLSHIM_REPORT_LOADED, CLSHIM_REPORT_LAST_SEEN, CLSHIM_REPORT_DIAGNOSIS}) {
    const Seen seen = report(kind);
    ASSERT_THAT(seen.platforms, ElementsAre("Soft", "Wrong"));
    EXPECT_TRUE(seen.devices[0].usable);
    EXPECT_FALSE(seen.devices[1].usable);
    EXPECT_THAT(seen.devices[1].hidden, HasSubstr("computes a wrong result"));
  }
  cl_int status = CL_SUCCESS;
  EXPECT_EQ(clCreateContextFromType(nullptr, CL_DEVICE_TYPE_GPU, nullptr, nullptr, &status), nullptr);
  EXPECT_EQ(status, CL_DEVICE_NOT_FOUND);
}

TEST_F(Guard, TiesBreakAlikeInEveryReportAndWithADriverLeftOut) {
  for (const char* name : {"d", "a", "e", "c", "b"}) Fake::registered(name);
  Fake::registered("z", {{"type", "gpu"}});
  const std::string usual = run({TEST_START_CLIENT}).out;
  Fake::registered("Bad", {{"fault", "crash"}, {"at", "clGetPlatformIDs"}});
  for (const auto kind : {CLSHIM_REPORT_LOADED, CLSHIM_REPORT_LAST_SEEN, CLSHIM_REPORT_DIAGNOSIS}) {
    EXPECT_THAT(usual, StartsWith('[' + clshim_impl::join(report(kind).platforms, "][") + "] "));
  }
}

}  // namespace
}  // namespace test
