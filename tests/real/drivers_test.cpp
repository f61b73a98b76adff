// Debian's drivers, through ocl-icd and opened directly.
#include <spdlog/sinks/ostream_sink.h>

#include <clshim/spdlog.hpp>
#include <csignal>

#include "kit/base.hpp"
#include "kit/os.hpp"
#include "real/real.hpp"
#include "support/guarded.hpp"

namespace test {
namespace {

void register_all() {
  for (const RealDriver& driver : {kPoclDriver, kRusticl, kClover, kOclgrind}) register_real(driver);
}

TEST_ON_EACH_ROUTE(RealDrivers);

TEST_P(RealDrivers, CallsThatKillOtherLoadersWorkOrFail) {
  register_all();
  for (const std::string name : {kPocl, "rusticl", "Clover", "Oclgrind"}) {
    SCOPED_TRACE(name);
    const Objects cl(name);
    const cl_int expected = name == "Oclgrind" ? CL_SUCCESS : CL_INVALID_OPERATION;
    EXPECT_EQ(clSetCommandQueueProperty(cl.queue, CL_QUEUE_PROFILING_ENABLE, CL_TRUE, nullptr), expected);

    const cl_uint pattern = 0xfeedbeef;
    cl_uint read = 0;
    cl_event filled = nullptr;
    ASSERT_EQ(clEnqueueFillBuffer(cl.queue, cl.buffer, &pattern, 4, 0, 64, 0, nullptr, &filled), CL_SUCCESS);
    EXPECT_EQ(clEnqueueWaitForEvents(cl.queue, 1, &filled), CL_SUCCESS);
    EXPECT_EQ(clEnqueueReadBuffer(cl.queue, cl.buffer, CL_TRUE, 60, 4, &read, 0, nullptr, nullptr), CL_SUCCESS);
    EXPECT_EQ(read, pattern);

    cl_bool has_images = CL_FALSE;
    cl_int status = 1;
    clGetDeviceInfo(cl.device, CL_DEVICE_IMAGE_SUPPORT, sizeof has_images, &has_images, nullptr);
    const cl_ulong properties[] = {CL_SAMPLER_FILTER_MODE, CL_FILTER_NEAREST, 0};
    clCreateSamplerWithProperties(cl.context, properties, &status);
    EXPECT_EQ(status, has_images != CL_FALSE ? CL_SUCCESS : CL_INVALID_OPERATION);
    EXPECT_EQ(clUnloadCompiler(), CL_SUCCESS);
    EXPECT_EQ(clRetainDevice(cl.device) | clReleaseDevice(cl.device), CL_SUCCESS);
    EXPECT_EQ(clshim_get_symbols()->clCreateFromGLBuffer(cl.context, 0, 1, &status), nullptr);
    EXPECT_EQ(status, CL_INVALID_OPERATION);
  }
}

TEST(CallLog, AFailingBuildShowsTheCompilersOutputThroughSpdlog) {
  register_pocl();
  std::ostringstream text;
  const auto logger = std::make_shared<spdlog::logger>("host", std::make_shared<spdlog::sinks::ostream_sink_mt>(text));
  logger->set_level(spdlog::level::trace);
  const clshim::SpdlogSink sink(logger, CLSHIM_LOG_CALLS);
  const Objects cl;
  const char* source = "__kernel void broken() { no_such_name = 1; }";
  EXPECT_EQ(clBuildProgram(clCreateProgramWithSource(cl.context, 1, &source, nullptr, nullptr), 0, nullptr, "", nullptr,
                           nullptr),
            CL_BUILD_PROGRAM_FAILURE);
  EXPECT_THAT(text.str(), HasSubstr("[host] [info] OpenCL is available"));
  EXPECT_THAT(text.str(), HasSubstr("CL_BUILD_PROGRAM_FAILURE (-11)"));
  EXPECT_THAT(text.str(), HasSubstr("undeclared identifier 'no_such_name'"));
}

TEST(Neighbours, HandlesPassToAndFromALibraryThatLinksTheRealLoader) {
  register_pocl();
  set_variable("CLSHIM_LOG", "calls");
  const Ran ran = run({TEST_CLBLAST_CLIENT});
  EXPECT_EQ(ran.out, "3 6 9 12\n");
  // Ours went through clshim, and none of CLBlast's calls was captured.
  EXPECT_THAT(ran.error, HasSubstr("clshim: clWaitForEvents("));
  EXPECT_THAT(ran.error, Not(HasSubstr("clEnqueueNDRangeKernel(")));
}

TEST_F(Guard, AKernelRunsOnPoclBesideBadDriversAndTheProbeNamesThem) {
  register_pocl();
  for (const char* fault : {"crash", "exit", "hang"}) {
    Fake::registered(fault, {{"fault", fault}, {"at", "clGetPlatformIDs"}});
  }
  set_variable("CLSHIM_GUARD_HELPER", TEST_CLOCKED_HELPER);
  const Ran guarded = run({TEST_IMAGE_KERNEL});
  EXPECT_EQ(guarded.out, "128 pixels correct on Portable Computing Language\n");
  EXPECT_THAT(clshim_impl::split(guarded.error, '\n'), Contains(HasSubstr("The guard leaves it out.")).Times(3));

  set_variable("CLSHIM_GUARD", "");
  const Ran probe = run({TEST_PROBE});
  EXPECT_EQ(probe.status, 0);
  for (const char* culprit : {"crash.icd crashed (SIGSEGV)", "exit.icd ended the process (status 0)",
                              "hang.icd did not answer within 3600000 ms"}) {
    EXPECT_THAT(probe.out, HasSubstr(culprit));
  }

  clshim_impl::os::remove_file(path("vendors/hang.icd"));
  clshim_impl::os::remove_file(path("vendors/exit.icd"));
  EXPECT_EQ(run({TEST_IMAGE_KERNEL}).status, 128 + SIGSEGV) << "without the guard, the program must die";
}

TEST_F(Guard, WhenAllIsWellTheSystemLibraryIsUsedAndTheHelperIsFoundBesideTheProgram) {
  register_pocl();
  set_variable("CLSHIM_GUARD_HELPER", "");
  set_variable("CLSHIM_LOG", "debug");
  std::filesystem::copy_file(TEST_IMAGE_KERNEL, path("application"));
  std::filesystem::copy_file(TEST_HELPER, path("clshim-helper"));
  const Ran cold = run({path("application")});
  EXPECT_THAT(cold.error,
              testing::AllOf(HasSubstr("starting " + path("clshim-helper")), HasSubstr("libOpenCL.so.1): ok")));
  EXPECT_THAT(run({path("application")}).error, Not(HasSubstr("starting")));

  // The dynamic linker takes a program's path from argv[0], which may be relative.
  clshim_forget_verdicts();
  const Ran misnamed = run({"bash", "-c", R"(cd "$1" && exec -a ./application "$0")", TEST_IMAGE_KERNEL, path("")});
  EXPECT_THAT(misnamed.error, testing::AllOf(HasSubstr("starting /"), Not(HasSubstr("starting ."))));
}

}  // namespace
}  // namespace test
