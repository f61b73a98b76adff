// clshim-probe as a user runs it.
#include "real/probe.hpp"
#include "diagnosis/diagnosis.hpp"
#include "support/starts.hpp"

namespace test {
namespace {

std::string shape_of(const Json& object) {
  std::string shape;
  for (const auto& [name, value] : object.items()) shape += name + ':' + value.type_name() + ' ';
  return shape;
}

// These fields are released: add to them, but change none.
TEST(Probe, TheJsonFieldsArePinned) {
  Fake::registered("Old", {{"version", "1.1"}, {"type", "gpu"}});
  const Json report = Json::parse(run({TEST_PROBE, "--json", "--require", "1.1"}).out);
  EXPECT_EQ(
      shape_of(report),
      "schema:number clshim_version:string status:string summary:string source:string library:string findings:array "
      "platforms:array requirements:array settings:array gpus:array ");
  EXPECT_EQ(
      shape_of(report["findings"][0]),
      "kind:string subject:string file:string verdict:string step:string detail:string remedy:string origin:string "
      "brief:string cause:string driver_error:string last_words:string unwatched:string refusals:array ");
  const Json& platform = report["platforms"][0];
  EXPECT_EQ(shape_of(platform), "name:string vendor:string version:string devices:array symbols:array ");
  EXPECT_EQ(shape_of(platform["devices"][0]),
            "name:string product:string vendor:string type:string integrated:boolean version:string "
            "driver_version:string api_version:string "
            "usable:boolean age_seconds:number id:string uuid:string pci_address:string driver_file:string "
            "memory_bytes:number image_support:boolean extensions:array hidden:string same_hardware:array ");
  EXPECT_EQ(
      platform["symbols"][0].dump(),
      R"({"name":"clGetPlatformIDs","group":"1.0","support":"native","fidelity":null,"note":"","added_queries":0})");
  EXPECT_EQ(report["requirements"].dump(), R"([{"requirement":"1.1","met":true}])");
  EXPECT_THAT(Strings({report["status"], report["source"], platform["devices"][0]["type"],
                       platform["devices"][0]["api_version"]}),
              ElementsAre("ready", "library", "gpu", "1.1"));
  EXPECT_EQ(report["schema"], 1);
}

TEST(Probe, TheExitStatusServesScripts) {
  const auto status = [](Strings arguments) {
    arguments.insert(arguments.begin(), TEST_PROBE);
    return run(arguments).status;
  };
  EXPECT_EQ(status({}), 1);
  Fake::registered("Old", {{"version", "1.1"}});
  EXPECT_THAT(std::vector({status({}), status({"--help"}), status({"--version"}), status({"--last-seen"}),
                           status({"--require", "1.1", "--require", "clCreateImage"})}),
              Each(0));
  EXPECT_THAT(std::vector({status({"--require", "1.2"}), status({"--require", "1.1", "--require", "clLinkProgram"})}),
              Each(1));
  EXPECT_THAT(std::vector({status({"--nonsense"}), status({"--require", "clNonsense"}), status({"--require"})}),
              Each(2));
}

TEST(Probe, FitsAScreenAndHasColourOnlyOnATerminal) {
  register_pocl();
  Fake::registered("Old", {{"version", "1.1"}});
  set_variable("TERM", "xterm");
  set_variable("NO_COLOR", "");
  const std::string plain = run({TEST_PROBE}).out;
  EXPECT_LE(clshim_impl::split(plain.substr(0, plain.find("\nclshim ")), '\n').size(), 24U);
  EXPECT_THAT(plain, Not(HasSubstr("\x1b")));
  EXPECT_THAT(run({"script", "-qc", clshim_impl::shell_word(TEST_PROBE), "/dev/null"}).out, HasSubstr("\x1b[32m"));
  EXPECT_THAT(run({TEST_PROBE, "--symbols"}).out,
              testing::ContainsRegex("clEnqueueFillBuffer +emulated, approximate: a write"));
}

TEST(Probe, TextFromDriversStaysText) {
  Fake::registered("Evil", {{"name", "a\"\\\t\x1b[2J\xc2\x9b\xff{}%s"}});
  EXPECT_EQ(probe_json()["platforms"][0]["name"], "a\"\\\t\x1b[2J\xc2\x9b\\xff{}%s");
  EXPECT_THAT(run({TEST_PROBE}).out, HasSubstr("a\"\\\\x09\\x1b[2J\\xc2\\x9b\\xff{}%s"));
}

TEST(Probe, FindsAStubThatShadowsTheSystemLoaderAndProgramsGetPastIt) {
  register_pocl();
  const Fake stub("library", "first/libOpenCL.so.1", {{"platforms", "0"}});
  std::filesystem::create_symlink(stub.file, path("first/libOpenCL.so"));
  set_variable("LD_LIBRARY_PATH", path("first"));
  const Json report = probe_json();
  EXPECT_EQ(finding_with(report, "stub")["file"], stub.file);
  EXPECT_EQ(finding_with(report, "shadowed")["detail"], "is hidden by " + stub.file);
  EXPECT_EQ(report["source"], "drivers");
  EXPECT_THAT(run({TEST_IMAGE_KERNEL}).out, HasSubstr("pixels correct"));
}

TEST(Probe, ListsPlatformsAsProgramsGetThemAndLeadsPastOneThatFails) {
  for (const char* fault : {"error", "crash"}) {
    const Fake broken("driver", "broken.so", {{"name", "Broken"}, {"fault", fault}, {"at", "clBuildProgram"}});
    const Fake sound("driver", "sound.so", {{"name", "Sound"}});
    set_variable("CLSHIM_DRIVERS", broken.file + ':' + sound.file);
    const Json report = probe_json();
    EXPECT_EQ(report["platforms"][0]["name"], "Broken");
    EXPECT_EQ(report["platforms"][0]["devices"][0]["usable"], false);
    EXPECT_THAT(text(report["summary"]), HasSubstr("fails before one that works"));
    EXPECT_EQ(probe_json(with_setting_of(finding_with(report, "comes-first")))["platforms"][0]["name"], "Sound");
    EXPECT_EQ(probe_json({"env", "CLSHIM_GUARD=1"})["platforms"][0]["name"], "Sound");

    set_variable("CLSHIM_DRIVERS", sound.file + ':' + broken.file);
    EXPECT_THAT(probe_json().dump(), Not(HasSubstr("comes-first")));
  }
}

TEST(Probe, NamesALoaderThatWithholdsFunctionsOrDrivers) {
  Fake::registered("New");
  const Fake loader("library", "opt/libOpenCL.so.1", {{"name", "New"}, {"null", "clSVMAlloc"}});
  set_variable("LD_LIBRARY_PATH", path("opt"));
  const Json outdated = finding_with(probe_json(), "outdated");
  EXPECT_THAT(text(outdated["detail"]), HasSubstr("it lacks clSVMAlloc"));
  Strings command = with_setting_of(outdated);
  command.insert(command.end(), {TEST_PROBE, "--require", "clSVMAlloc"});
  EXPECT_EQ(run(command).status, 0);

  Fake::registered("Hidden");
  const Json unseen = finding_with(probe_json(), "unseen");
  EXPECT_THAT(text(unseen["remedy"]), StartsWith(loader.file + " hides another loader"));
  EXPECT_EQ(probe_json(with_setting_of(unseen))["platforms"].size(), 2U);
}

TEST(Probe, FindsALoaderThatCrashes) {
  Fake::registered("Good");
  const Fake loader("library", "opt/libOpenCL.so.1", {{"fault", "crash"}, {"at", "clGetPlatformIDs"}});
  set_variable("LD_LIBRARY_PATH", path("opt"));
  const Json report = probe_json();
  EXPECT_EQ(finding_with(report, "crash")["file"], loader.file);
  EXPECT_EQ(probe_json(with_setting_of(finding_with(report, "shadowed")))["source"], "library");
  EXPECT_EQ(report["platforms"][0]["name"], "Good");
}

TEST(Probe, AMisreadFileIsMendedByItsRemedy) {
  Fake::registered("Good");
  write_file("vendors/it's $(odd).icd", Fake("driver", "a 'b' $c.so", {}).file + "\r\n");
  const Json report = probe_json();
  EXPECT_EQ(report["source"], "drivers");
  EXPECT_EQ(report["platforms"].size(), 2U);
  apply_remedy(finding_with(report, "misread"));
  EXPECT_EQ(probe_json()["source"], "library");
  EXPECT_EQ(probe_json()["platforms"].size(), 2U);
  EXPECT_THAT(read_file(path("vendors/it's $(odd).icd.old")), testing::EndsWith("\r\n"));
}

TEST(Probe, AnUnregisteredDriverIsFoundWithoutLoadingIt) {
  const Fake nvidia("driver", "lib/libnvidia-opencl.so.1", {{"marker", path("marker")}});
  set_variable("LD_LIBRARY_PATH", path("lib"));
  const Json report = probe_json();
  EXPECT_THAT(report["summary"].get<std::string>(), HasSubstr("libnvidia-opencl.so.1 is installed but not registered"));
  EXPECT_THAT(run({TEST_IMAGE_KERNEL}).out, HasSubstr("no OpenCL platform"));
  EXPECT_FALSE(exists(path("marker")));
  apply_remedy(finding_with(report, "unregistered"));
  EXPECT_EQ(probe_json()["status"], "ready");
}

TEST(Probe, AFileWithTheWrongNameIsMendedByItsRemedy) {
  write_file("vendors/my driver.icd.txt", Fake("driver", "mine.so", {}).file);
  apply_remedy(finding_with(probe_json(), "passed-over"));
  EXPECT_EQ(probe_json()["status"], "ready");
}

TEST(Probe, AWholeLibraryThatIsRegisteredWorksByItsRemedy) {
  const Fake whole("library", "whole.so", {{"handles", "opaque"}, {"icd", "0"}});
  write_file("vendors/whole.icd", whole.file);
  EXPECT_THAT(finding_with(probe_json(), "whole-library")["remedy"].get<std::string>(),
              testing::EndsWith("CLSHIM_LIBRARY=" + whole.file));
  set_variable("CLSHIM_LIBRARY", whole.file);
  EXPECT_EQ(probe_json()["status"], "ready");
}

TEST(Probe, SaysWhatAVariableHides) {
  const Json finding = finding_with(probe_json(), "hides");
  EXPECT_EQ(finding["subject"], "OCL_ICD_VENDORS");
  EXPECT_THAT(finding["detail"].get<std::string>(), HasSubstr("/etc/OpenCL/vendors/pocl.icd"));
}

TEST(Probe, NamesARuntimeThatIsTooOld) {
  std::string driver = read_file(Fake::registered("New").file);
  write_file("New.so", clshim_impl::replace_all(driver, "GLIBCXX_3.4.21", "GLIBCXX_3.4.99"));
  EXPECT_THAT(finding_with(probe_json(), "outdated-dependency")["detail"].get<std::string>(),
              testing::ContainsRegex("needs GLIBCXX_3.4.99, for which /[^ ]*libstdc...so.6 is too old"));
}

TEST(Probe, PrintsTheWordsOfTheLibraryAndTakesASelector) {
  Fake::registered("Good");
  set_variable("CLSHIM_GUARD_HELPER", TEST_HELPER);
  const std::unique_ptr<char, decltype(&clshim_free_text)> text(clshim_report_text(nullptr, 0), &clshim_free_text);
  EXPECT_EQ(run({TEST_PROBE}).out, text.get());
  EXPECT_EQ(run({TEST_PROBE, "--device", "good-cpu"}).status, 0);
  EXPECT_EQ(run({TEST_PROBE, "--device", "gpu"}).status, 1);
  set_variable("CLSHIM_DISABLE", "1");
  EXPECT_THAT(run({TEST_PROBE, "--force"}).out, HasSubstr("provides Good"));
}

class OtherSystems : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Folders, OtherSystems,
                         testing::Values("/run/opengl-driver/etc", "/usr/share", "/usr/local/etc",
                                         "$CONDA_PREFIX/etc"));

// In namespaces of its own the test can empty the usual folder and make another.
TEST_P(OtherSystems, HaveTheirDriversFound) {
  set_variable("OCL_ICD_VENDORS", "");
  set_variable("CONDA_PREFIX", path("conda"));
  set_variable("CLSHIM_GUARD_HELPER", TEST_HELPER);
  const std::string script = std::string("folder=") + GetParam() + R"(/OpenCL/vendors
      for top in /etc/OpenCL/vendors /run /usr/share /usr/local; do mount -t tmpfs none $top; done
      mkdir -p "$folder"; echo "$1" >"$folder/own.icd"; exec "$0")";
  const Fake driver("driver", "own.so", {{"name", "Own"}});
  EXPECT_EQ(start({"unshare", "--map-root-user", "--mount", "sh", "-ec", script, TEST_START_CLIENT, driver.file}),
            "[Own]");
}

TEST(SettingsDialog, RemembersAChoiceAndABan) {
  register_pocl();
  Fake::registered("Card", {{"type", "gpu"}, {"device_name", "X1"}});
  const auto dialog = [](const char* command = "list", const char* id = "") {
    return run({TEST_SETTINGS_DIALOG, path("settings"), command, id}).out;
  };
  EXPECT_THAT(dialog(), testing::ContainsRegex("in use +card-gpu-x1.*available +pocl-cpu"));
  dialog("choose", "pocl-cpu");
  EXPECT_THAT(dialog(), testing::ContainsRegex("available +card-gpu-x1.*in use +pocl-cpu"));
  dialog("ban", "pocl-cpu");
  EXPECT_THAT(dialog(), testing::ContainsRegex("in use +card-gpu-x1.*banned +pocl-cpu"));
  dialog("allow", "pocl-cpu");
  EXPECT_THAT(dialog(), testing::ContainsRegex("in use +pocl-cpu"));
  EXPECT_THAT(dialog("report"), HasSubstr("provides Portable Computing Language"));
}

TEST(PortedApplication, ChoosesADeviceKeepsOneFileAndShowsTheLog) {
  register_pocl();
  Fake::registered("Formatless", {{"type", "gpu"}});
  const std::string file = path("kernels.bin");
  const auto start = [&](const char* selector, const char* options = "") {
    return run({TEST_PORTED_APPLICATION, file, selector, options});
  };
  EXPECT_THAT(start("gpu").out, testing::ContainsRegex("No OpenCL: .*Formatless.*it has no RGBA images"));
  EXPECT_THAT(start("gpu,cpu").out, testing::ContainsRegex("Device: pthread.*Compiling"));
  const Ran again = start("gpu,cpu");
  EXPECT_EQ(again.status, 0);
  EXPECT_THAT(again.out, Not(HasSubstr("Compiling")));
  EXPECT_THAT(start("cpu", "-Dvoid=typo").out, testing::ContainsRegex("Compiling.*CL_BUILD_PROGRAM_FAILURE: .*typo"));
  EXPECT_FALSE(exists(path("cache/clshim")));
}

// In namespaces of its own the test can make /dev/dri, and then gives up the right to override permissions.
TEST(Probe, NamesARenderNodeAndARegistrationThatTheUserCannotOpen) {
  Fake::registered("Idle", {{"devices", ""}});
  std::filesystem::permissions(write_file("vendors/private.icd", "libprivate.so"), std::filesystem::perms::none);
  const char* script = R"(
      mkdir "$1"; mount -t tmpfs none "$1"; cd "$1"
      mkdir dri; touch null; install -m 0 null dri/renderD128; mount --bind /dev/null null; ln -s /proc/self/fd fd
      mount --rbind . /dev
      exec setpriv --bounding-set=-all --inh-caps=-all "$0" --json)";
  const Ran ran = run({"unshare", "--map-root-user", "--mount", "sh", "-ec", script, TEST_PROBE, path("dev")});
  ASSERT_THAT(ran.out, StartsWith("{")) << ran.error;
  const Json report = Json::parse(ran.out);
  EXPECT_THAT(finding_with(report, "no-devices")["remedy"].get<std::string>(),
              HasSubstr("cannot open /dev/dri/renderD128"));
  EXPECT_EQ(finding_with(report, "unreadable")["subject"], path("vendors/private.icd"));
}

TEST(ProbeOfStarts, NamesTheProgramThatLostADriverAndCanGiveItBack) {
  set_variable("CLSHIM_GUARD_HELPER", TEST_HELPER);
  Fake::registered("Good");
  Fake::registered("Bad", {{"fault", "crash"}, {"at", "clGetDeviceIDs"}, {"while", write_file("trouble", "")}});
  EXPECT_THAT(starts(2), ElementsAre(kDied, "[Good]"));
  std::filesystem::remove(path("trouble"));
  EXPECT_THAT(run({TEST_PROBE}).out, testing::ContainsRegex("left-out +[^ ]*Bad.icd is left out of [^ ]*start_client"));
  EXPECT_EQ(start(), "[Good]");
  EXPECT_THAT(run({TEST_PROBE, "--forget"}).out, Not(HasSubstr("left-out")));
  EXPECT_EQ(start(), "[Bad][Good]");
}

}  // namespace
}  // namespace test
