#include <clshim/clshim.hpp>

#include "kit/os.hpp"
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

TEST(ProgramCaching, AnEntryNotesPoclsCompilerButNeitherItsKernelsNorTheHostsLibraries) {
  register_pocl();
  open_library("libvips.so.42");
  const Device device = pick_device();
  const Context context(device);
  for (const int value : {1, 2}) {
    const Program program = ProgramCache().build(context, device, kAnswer, "-DVALUE=" + std::to_string(value));
    EXPECT_EQ(answer_of(context, device, program), value);
  }
  const Strings entries = os::list_folder(path("cache/clshim/programs"));
  ASSERT_EQ(entries.size(), 2U);
  for (const std::string& entry : entries) {
    const std::string stamps = read_file(entry).c_str();  // NOLINT(readability-redundant-string-cstr): up to the zero
    for (const char* needed : {"/libpocl.so", "/libpocl-devices-", "/libLLVM"}) EXPECT_THAT(stamps, HasSubstr(needed));
    for (const char* other : {"answer.so", "libvips", "libjpeg"}) EXPECT_THAT(stamps, Not(HasSubstr(other)));
  }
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
  } request{};
  request.known.size = sizeof request;
  request.known.source_count = 2;
  request.known.sources = sources;
  request.known.lengths = lengths;
  const std::string old_entry = write_file("cache/clshim/programs/0123.program3", "");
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
  EXPECT_THROW(outcome("one", 8), Error);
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

TEST(ProgramCaching, LeavesNeitherSourceNorHeadersNorOptionsToRead) {
  register_driver_under_test();
  write_file("include/v.h", "// secret header\n#define VALUE 1");
  const std::string source = std::string("#include <v.h>\n// secret source") + kAnswer;
  const std::string options = "-DUNUSED=secret -I" + path("include");
  EXPECT_FALSE(is_cached(source, options));
  EXPECT_TRUE(is_cached(source, options));
  EXPECT_THAT(read_file(os::list_folder(path("cache/clshim/programs")).at(0)), Not(HasSubstr("secret")));
}

}  // namespace
}  // namespace test
