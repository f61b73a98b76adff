#include <clshim/clshim.hpp>

#include "kit/os/files.hpp"
#include "real/real.hpp"

namespace test {
namespace {

using namespace clshim;
namespace os = clshim_impl::os;

constexpr char kAnswer[] = "\n__kernel void answer(__global int* out) { *out = VALUE; }";

int answer_of(const Context& context, const Device& device, const Program& program) {
  const Queue queue(context, device);
  const Buffer buffer(context, 0, 4);
  const Kernel kernel(program, "answer");
  kernel.set_args(buffer);
  queue.run(kernel, {1});
  int answer = 0;
  queue.read(buffer, &answer, 4);
  return answer;
}

bool is_cached(const std::string& source, const std::string& options = "") {
  const Device device = pick_device();
  bool hit = false;
  ProgramCache().build(Context(device), device, source, options, &hit);
  return hit;
}

TEST(ProgramCaching, AChangedOrShadowedIncludeNeverRunsOldCode) {
  register_driver_under_test();
  const Device device = pick_device();
  const Context context(device);
  const auto answer = [&](bool should_hit) {
    bool hit = false;
    const Program program = ProgramCache().build_sources(context, device, {"#include <outer.h>", kAnswer},
                                                         "-I" + path("first") + " -I " + path("second"), &hit);
    EXPECT_EQ(hit, should_hit);
    return answer_of(context, device, program);
  };
  write_file("second/outer.h", "#include <inner.h>");
  write_file("second/inner.h", "#define VALUE 1");
  EXPECT_EQ(answer(false), 1);
  EXPECT_EQ(answer(true), 1);
  write_file("second/inner.h", "#define VALUE 2");
  EXPECT_EQ(answer(false), 2);
  write_file("first/inner.h", "#define VALUE 3");
  EXPECT_EQ(answer(false), 3);
}

TEST(ProgramCaching, SeesAnIncludeHoweverItIsWritten) {
  Fake::registered("Only");
  write_file("my folder/sub/outer.h", "#include \"../v.h\"\n#include \"../sub/outer.h\"");
  const std::string options = "-I \"" + path("my folder") + '"';
  int version = 0;
  for (const std::string& source :
       Strings{" # include\"v.h\"", "\xef\xbb\xbf#include <v.h>", "%:include <v.h>", "#/*\n*/include /**/ <v.h>",
               "#inc\\\r\nlude <v.h>", "// x\r#include <v.h>", "#error don't\n#include <v.h>",
               "char* s = \"/*\";\n#include <v.h>", "#include_next <v.h>", "#include <sub//outer.h>",
               "#include \"" + path("my folder/v.h") + '"'}) {
    for (int change = 0; change < 2; ++change) {
      write_file("my folder/v.h", std::to_string(++version));
      EXPECT_FALSE(is_cached(source, options)) << source;
      EXPECT_TRUE(is_cached(source, options)) << source;
    }
  }
  const std::string inert = "// #include NAME\n/* #include <no.h> */ char* s = \"\\\" #include <no.h>\";";
  is_cached(inert);
  EXPECT_TRUE(is_cached(inert));
}

TEST(ProgramCaching, WhatIsInDoubtIsBuiltAndTheLogSaysWhy) {
  Fake::registered("Only");
  const Strings& log = capture_log(CLSHIM_LOG_WARN);
  for (const Strings& c : std::vector<Strings>{{"#include NAME", "", "#include NAME"},
                                               {"#include <no.h>", "", "no.h"},
                                               {"#if __has_include(<a.h>)", "", "__has_include"},
                                               {"?\?=include <a.h>", "", "?\?="},
                                               {"", "-include a.h", "-include"},
                                               {"", "-DWHEN=__TIME__", "__TIME__"},
                                               {"#include <a.h>", "-I my folder", "option folder"}}) {
    EXPECT_FALSE(is_cached(c[0], c[1]) || is_cached(c[0], c[1]));
    EXPECT_THAT(log.back(), testing::AllOf(HasSubstr("not cached"), HasSubstr(c[2])));
  }
  EXPECT_THAT(os::list_folder(path("cache/clshim/programs")), IsEmpty());
  const Device device = pick_device();
  ProgramCache{write_file("file", "")}.build(Context(device), device, "");
  EXPECT_THAT(log.back(), HasSubstr(path("file") + " is a file and not a folder"));
  ProgramCache{"", 10}.build(Context(device), device, "");
  EXPECT_THAT(log.back(), HasSubstr("larger than"));
}

TEST(ProgramCaching, TakesSeveralStringsAndARequestOfAnySize) {
  register_pocl();
  set_variable("POCL_DEVICES", "pthread pthread");
  const std::vector<Device> both = devices();
  const cl_device_id raws[] = {both.at(0).get(), both.at(1).get()};
  const Context context(adopt, clCreateContext(nullptr, 2, raws, nullptr, nullptr, nullptr));
  const char* sources[] = {"#define VALUE 123", kAnswer};
  const size_t lengths[] = {16, 0};
  struct {
    clshim_build_request known;
    size_t later;
  } request = {{sizeof request, 2, sources, lengths, nullptr, nullptr, 0, nullptr, 0, nullptr}, 0};
  const std::string old_entry = write_file("cache/clshim/programs/0123.program2", "");
  for (const size_t index : {1, 0, 1}) {
    const bool is_first = exists(old_entry);
    cl_bool hit = CL_FALSE;
    const Program program(adopt, clshim_build_program(context.get(), raws[index], &request.known, &hit, nullptr));
    EXPECT_EQ(answer_of(context, both[index], program), 12);
    EXPECT_EQ(hit == CL_FALSE, is_first);
  }
  EXPECT_FALSE(exists(old_entry));
  request.later = 1;
  cl_int status = CL_SUCCESS;
  EXPECT_EQ(clshim_build_program(context.get(), raws[0], &request.known, nullptr, &status), nullptr);
  EXPECT_EQ(status, CL_INVALID_VALUE);
}

TEST(ProgramCaching, ARequestOfTheFirstReleaseEndsBeforeTheKey) {
  Fake::registered("Only");
  const Objects objects;
  const char* source = "";
  clshim_build_request request;
  std::memset(&request, 0xFF, sizeof request);
  std::memset(&request, 0, offsetof(clshim_build_request, key));
  request.size = offsetof(clshim_build_request, key);
  request.source_count = 1;
  request.sources = &source;
  for (const cl_bool expected : {CL_FALSE, CL_TRUE}) {
    cl_bool hit = CL_FALSE;
    EXPECT_TRUE(Program(adopt, clshim_build_program(objects.context, objects.device, &request, &hit, nullptr)));
    EXPECT_EQ(hit, expected);
  }
}

TEST(ProgramCaching, TheCallerVouchesWithAKeyAndSteersWithFlags) {
  register_driver_under_test();
  const Device device = pick_device();
  const Context context(device);
  const auto outcome = [&](const std::string& key, cl_bitfield flags = 0) {
    bool hit = false;
    std::string why_not_stored;
    const Program program =
        ProgramCache{"", 0, key, flags}.build(context, device, std::string("#include HEADER") + kAnswer,
                                              "-DHEADER=<v.h> -I" + path("include"), &hit, &why_not_stored);
    return std::to_string(answer_of(context, device, program)) + (hit ? " hit" : " built") +
           (why_not_stored.empty() ? "" : ": " + why_not_stored);
  };
  write_file("include/v.h", "#define VALUE 1");
  EXPECT_THAT(outcome(""), StartsWith("1 built: only a compiler can tell"));
  EXPECT_EQ(outcome("one", CLSHIM_CACHE_BYPASS), "1 built: the request bypasses the cache");
  EXPECT_EQ(outcome("one"), "1 built");
  write_file("include/v.h", "#define VALUE 2");
  EXPECT_EQ(outcome("one"), "1 hit");
  EXPECT_EQ(outcome("two"), "2 built");
  EXPECT_THAT(outcome("one", CLSHIM_CACHE_BYPASS), StartsWith("2 built"));
  EXPECT_EQ(outcome("one"), "1 hit");
  EXPECT_EQ(outcome("one", CLSHIM_CACHE_REBUILD), "2 built");
  EXPECT_EQ(outcome("one"), "2 hit");
  EXPECT_THROW(outcome("one", 4), Error);
}

TEST(ProgramCaching, TheKeyHoldsExtensionsAndTheVariablesOfCompilers) {
  Fake::registered("Only", {{"devices", "3.0,3.0"}, {"last_extensions", "cl_khr_fp64"}});
  for (const Device& device : devices()) {
    bool hit = true;
    ProgramCache().build(Context(device), device, "", "", &hit);
    EXPECT_FALSE(hit);
  }
  for (const char* variable : {"RUSTICL_FEATURES", "POCL_EXTRA_BUILD_FLAGS", "AMD_OCL_LINK_OPTIONS",
                               "IGC_EnableDPEmulation", "CLVK_CLSPV_OPTIONS"}) {
    set_variable(variable, "-w");
    EXPECT_FALSE(is_cached("")) << variable;
    EXPECT_TRUE(is_cached("")) << variable;
  }
}

class ArgumentInfo : public testing::TestWithParam<RealDriver> {};
INSTANTIATE_TEST_SUITE_P(Drivers, ArgumentInfo, testing::Values(kPoclDriver, kRusticl, kClover));

TEST_P(ArgumentInfo, IsThereAtEveryStart) {
  register_real(GetParam());
  const Device device = pick_device();
  const Context context(device);
  bool hit = false;
  std::string why_not_stored;
  for (int start = 0; start < 2; ++start) {
    const Program program =
        ProgramCache().build(context, device, kAnswer, "-DVALUE=1 -cl-kernel-arg-info", &hit, &why_not_stored);
    EXPECT_EQ(Kernel(program, "answer").arg_info<CL_KERNEL_ARG_NAME>(0), "out");
  }
  EXPECT_NE(hit, why_not_stored.find("-cl-kernel-arg-info") != std::string::npos);
}

TEST(ProgramCaching, TheKeyHoldsSourceOptionsPlatformAndDriverVersion) {
  Fake::registered("a", {{"name", "Same"}});
  Fake::registered("b", {{"name", "Same"}, {"driver_version", "2"}});
  Fake::registered("c", {{"name", "Other"}});
  Fake::registered("d", {{"name", "Refusing"}, {"fault", "error"}, {"at", "clCreateProgramWithBinary"}});
  const auto is_hit = [](const Device& device, const char* source = "source", const char* options = "") {
    bool hit = false;
    EXPECT_TRUE(ProgramCache().build(Context(device), device, source, options, &hit));
    return hit;
  };
  for (const Device& device : devices()) {
    EXPECT_FALSE(is_hit(device) || is_hit(device, "sourc", "e") || is_hit(device, "source", "-O"));
    EXPECT_EQ(is_hit(device), device.info<CL_DEVICE_NAME>() != "Refusing device");
  }
  EXPECT_EQ(os::list_folder(path("cache/clshim/programs")).size(), 12U);
}

TEST(ProgramCaching, StaysWithinItsSizeAndLeavesOtherFilesAlone) {
  Fake::registered("Only");
  const Device device = pick_device();
  const std::string foreign = write_file("programs/notes.txt", std::string(5000, 'x'));
  const ProgramCache cache{path("programs"), 1000};
  for (int i = 0; i < 30; ++i) cache.build(Context(device), device, "source " + std::to_string(i));
  std::uint64_t total = 0;
  for (const std::string& file : os::list_folder(cache.folder)) total += file == foreign ? 0 : os::file_info(file).size;
  EXPECT_THAT(total, testing::AllOf(testing::Gt(500U), testing::Le(1000U)));
  EXPECT_TRUE(exists(foreign));
}

}  // namespace
}  // namespace test
