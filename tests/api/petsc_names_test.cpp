// Code written for PETSc. Several of these are cases that PETSc itself gets wrong.
#include <gmock/gmock.h>
#include <petscsys.h>

#include <array>
#include <cstdlib>
#include <string>
#include <vector>

namespace {

using testing::HasSubstr;

struct PetscNames : testing::Test {
  PetscNames() {
    PetscInitializeNoArguments();
    PetscClassIdRegister("Mine", &classid);
    PetscLogEventRegister("Event", classid, &event);
    PetscLogStageRegister("Stage", &stage);
  }
  ~PetscNames() override { PetscFinalize(); }

  void run(double flops, PetscContainer object = nullptr) const {
    EXPECT_EQ(PetscLogEventBegin(event, object, 0, 0, 0), 0);
    PetscLogFlops(flops);
    EXPECT_EQ(PetscLogEventEnd(event, object, 0, 0, 0), 0);
  }
  PetscEventPerfInfo info(PetscLogStage in = PETSC_DETERMINE) const {
    PetscEventPerfInfo result;
    EXPECT_EQ(PetscLogEventGetPerfInfo(in, event, &result), 0);
    return result;
  }
  static std::string view(PetscViewerFormat format) {
    testing::internal::CaptureStdout();
    PetscViewerPushFormat(PETSC_VIEWER_STDOUT_WORLD, format);
    EXPECT_EQ(PetscLogView(PETSC_VIEWER_STDOUT_WORLD), 0);
    PetscViewerPopFormat(PETSC_VIEWER_STDOUT_WORLD);
    return testing::internal::GetCapturedStdout();
  }

  PetscClassId classid = 0;
  PetscLogEvent event = -1;
  PetscLogStage stage = -1;
  static inline std::string told;
};

TEST_F(PetscNames, TotalsAdvanceWithoutAHandler) {
  PetscBool active = PETSC_TRUE;
  PetscLogIsActive(&active);
  run(5);
  PetscASend(0, 0);
  PetscAReduce();
  EXPECT_FALSE(active);
  EXPECT_EQ(petsc_TotalFlops, 5);
  EXPECT_EQ(petsc_send_ct + petsc_isend_ct + petsc_allreduce_ct, 2);
  EXPECT_EQ(info().count, 0);
}

TEST_F(PetscNames, GpuWorkIsCountedAndEachCopyOnce) {
  PetscLogDefaultBegin();
  PetscLogEventBegin(event, 0, 0, 0, 0);
  for (int i = 0; i < 5; ++i) PetscLogCpuToGpu(8);
  PetscLogGpuToCpu(16);
  EXPECT_EQ(PetscLogCpuToGpuScalar(8), 0);
  PetscLogGpuFlops(100);
  PetscLogGpuTimeAdd(2);
  EXPECT_EQ(PetscLogGpuFlops(-1), PETSC_SUCCESS);
  PetscLogEventEnd(event, 0, 0, 0, 0);
  const PetscEventPerfInfo row = info();
  EXPECT_THAT((std::array{row.CpuToGpuCount, row.CpuToGpuSize, row.GpuToCpuCount, row.GpuToCpuSize,
                          row.GpuFlops, row.flops, row.GpuTime}),
              testing::ElementsAre(5, 40, 1, 16, 100, 100, 2));
  EXPECT_THAT((std::array{petsc_ctog_ct, petsc_gtoc_sz, petsc_gflops, petsc_gtime}),
              testing::ElementsAre(5, 16, 100, 2));
}

TEST_F(PetscNames, WithoutADeviceGpuTimeIsTheHosts) {
  PetscLogDefaultBegin();
  PetscLogGpuTime();
  EXPECT_EQ(PetscLogGpuTimeBegin(), 0);
  EXPECT_EQ(PetscLogGpuTimeEnd(), 0);
  EXPECT_THAT(view(PETSC_VIEWER_DEFAULT), HasSubstr("Timed on the host"));
}

TEST_F(PetscNames, AMissingProfilerDoesNotEndTheRun) {
  PetscLogHandler handler = nullptr;
  PetscLogHandlerCreate(PETSC_COMM_WORLD, &handler);
  testing::internal::CaptureStderr();
  EXPECT_EQ(PetscLogPerfstubsBegin(), 0);
  EXPECT_EQ(PetscLogHandlerSetType(handler, PETSCLOGHANDLERPERFSTUBS), 0);
  EXPECT_EQ(PetscLogHandlerStart(handler), 0);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("no PerfStubs tool is loaded"));
  run(1);
  PetscLogHandlerStop(handler);
  PetscLogHandlerDestroy(&handler);
}

TEST_F(PetscNames, WhatACallReturnsDoesNotDependOnWhetherAnythingIsRecorded) {
  const auto codes = [] {
    return std::array{PetscLogEventBegin(12345, 0, 0, 0, 0), PetscLogEventEnd(12345, 0, 0, 0, 0),
                      PetscLogStagePush(12345), PetscLogStagePop(), PetscLogFlops(-1)};
  };
  const auto unrecorded = codes();
  PetscLogDefaultBegin();
  EXPECT_EQ(codes(), unrecorded);
  EXPECT_THAT(unrecorded, testing::Each(PETSC_SUCCESS));
}

TEST_F(PetscNames, BadArgumentsAreErrorsAndRepairedMisuseIsNot) {
  PetscLogDefaultBegin();
  const char* name = "";
  EXPECT_EQ(PetscLogEventSetDof(event, 8, 1), PETSC_ERR_ARG_OUTOFRANGE);
  EXPECT_EQ(PetscLogClassIdGetName(7, &name), PETSC_ERR_ARG_OUTOFRANGE);
  EXPECT_EQ(PetscLogEventEnd(event, 0, 0, 0, 0), PETSC_SUCCESS);
  PetscFinalize();
  EXPECT_EQ(PetscLogView(PETSC_VIEWER_STDOUT_WORLD), PETSC_ERR_ARG_WRONGSTATE);
  PetscInitializeNoArguments();
}

TEST_F(PetscNames, AThresholdIsKeptUntilThereIsATree) {
  PetscLogDouble old = 0;
  PetscLogSetThreshold(0, &old);
  EXPECT_EQ(old, 0.01);
  PetscLogNestedBegin();
  run(1);
  EXPECT_THAT(view(PETSC_VIEWER_ASCII_XML), HasSubstr("<timethreshold>0.000000<"));
  EXPECT_THAT(view(PETSC_VIEWER_ASCII_FLAMEGRAPH), HasSubstr("Main Stage;Event "));
}

TEST_F(PetscNames, TheDefaultHandlerMayStartInsideAnEventAndBeStopped) {
  PetscLogEventBegin(event, 0, 0, 0, 0);
  PetscLogDefaultBegin();
  EXPECT_EQ(PetscLogEventEnd(event, 0, 0, 0, 0), 0);
  run(1);
  PetscLogHandler handler = nullptr;
  PetscLogGetDefaultHandler(&handler);
  PetscLogHandlerStop(handler);
  run(10);
  EXPECT_THAT(view(PETSC_VIEWER_ASCII_CSV), HasSubstr("Main Stage,Event,0,1,"));
  PetscLogHandlerStart(handler);
  run(100);
  PetscEventPerfInfo* record = nullptr;
  PetscLogHandlerGetEventPerfInfo(handler, 0, event, &record);
  EXPECT_EQ(record->flops, 101);
}

TEST_F(PetscNames, ARegisteredTypeFillsInItsOperationsAndAChangeOfTypeClearsThem) {
  PetscLogHandlerRegister("mine", [](PetscLogHandler made) -> PetscErrorCode {
    made->ops->stagepush = [](PetscLogHandler, PetscLogStage) -> PetscErrorCode {
      return told += "push ", 0;
    };
    made->ops->destroy = [](PetscLogHandler) -> PetscErrorCode { return told += "destroy ", 0; };
    return PETSC_SUCCESS;
  });
  told.clear();
  PetscLogHandler handler = nullptr;
  PetscLogHandlerCreate(PETSC_COMM_WORLD, &handler);
  EXPECT_EQ(PetscLogHandlerSetType(handler, "unknown"), PETSC_ERR_ARG_UNKNOWN_TYPE);
  PetscLogHandlerSetType(handler, "mine");
  PetscLogHandlerStart(handler);
  testing::internal::CaptureStdout();
  PetscLogHandlerSetType(handler, PETSCLOGHANDLERTRACE);
  PetscLogHandlerDestroy(&handler);
  run(1);
  EXPECT_THAT(testing::internal::GetCapturedStdout(), HasSubstr("Event end: Event\n"));
  EXPECT_EQ(told, "push destroy ");
}

TEST_F(PetscNames, LegacyCallbacksGetTheObjects) {
  told.clear();
  const auto begin = [](PetscLogEvent, int, PetscObject first, PetscObject, PetscObject,
                        PetscObject) -> PetscErrorCode { return told += first->name, 0; };
  const auto create = [](PetscObject) -> PetscErrorCode { return told += "created ", 0; };
  PetscLogLegacyCallbacksBegin(begin, nullptr, create, nullptr);
  PetscContainer object = nullptr;
  PetscContainerCreate(PETSC_COMM_WORLD, &object);
  PetscObjectSetName(&object->header, "named");
  run(1, object);
  PetscContainerDestroy(&object);
  EXPECT_EQ(told, "created named");
}

TEST_F(PetscNames, PreloadingCreditsEachSectionToItsOwnStage) {
  PetscLogDefaultBegin();
  told.clear();
  PetscPreLoadBegin(PETSC_TRUE, "Stage");
  told += PetscPreLoadingOn ? "warm " : "timed ";
  run(1);
  PetscPreLoadStage("Later");
  run(10);
  PetscPreLoadEnd();
  EXPECT_EQ(told, "warm timed ");
  EXPECT_EQ(info(stage).flops, 1);
  EXPECT_EQ(info(stage + 1).flops, 10);
}

TEST_F(PetscNames, TheStateAnswersQuestions) {
  PetscLogState state = nullptr;
  PetscLogEventInfo about;
  PetscLogGetState(&state);
  PetscLogEventSetCollective(event, PETSC_FALSE);
  PetscLogEventSetActiveAll(event, PETSC_FALSE);
  PetscLogStateEventGetInfo(state, event, &about);
  EXPECT_STREQ(about.name, "Event");
  EXPECT_EQ(about.classid, classid);
  EXPECT_FALSE(about.collective);
  EXPECT_FALSE(PetscLogStateStageEventIsActive(state, stage, event));
}

TEST_F(PetscNames, ObjectsKnowTheirClasses) {
  PetscViewer viewer = PETSC_VIEWER_STDOUT_SELF;
  const char* name = nullptr;
  PetscObjectGetClassId(&viewer->header, &classid);
  PetscObjectGetClassName(&viewer->header, &name);
  EXPECT_EQ(classid, PETSC_VIEWER_CLASSID);
  EXPECT_STREQ(name, "PetscViewer");
}

TEST_F(PetscNames, FormattedTextIsCutToFit) {
  std::array<char, 12> text{};
  PetscSNPrintf(text.data(), text.size(), "%s %d", PETSC_FUNCTION_NAME, 1234);
  EXPECT_STREQ(text.data(), "TestBody 12");
}

struct PetscOptionsTest : testing::Test {
  ~PetscOptionsTest() override { PetscFinalize(); }

  // The words are gone by the time that the options are read.
  static void start(const char* variable, std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "program");
    std::vector<char*> words;
    words.reserve(arguments.size());
    for (std::string& argument : arguments) words.push_back(argument.data());
    int argc = static_cast<int>(words.size());
    char** argv = words.data();
    setenv("PETSC_OPTIONS", variable, 1);
    PetscInitialize(&argc, &argv, nullptr, nullptr);
    unsetenv("PETSC_OPTIONS");
  }

  PetscBool flag = PETSC_FALSE;
  PetscBool set = PETSC_FALSE;
  PetscInt count = 7;
  PetscReal real = 0;
  std::array<char, 8> text{};
};

TEST_F(PetscOptionsTest, TheLastSettingCounts) {
  start(" -n 1 -title 'a b'c\t-shift -1.5e2 -fast", {"input", "-n", "2", "-N", "-3"});
  PetscOptionsGetInt(nullptr, nullptr, "-n", &count, &set);
  PetscOptionsGetReal(nullptr, nullptr, "-shift", &real, nullptr);
  PetscOptionsGetString(nullptr, nullptr, "-title", text.data(), text.size(), nullptr);
  PetscOptionsGetBool(nullptr, nullptr, "-fast", &flag, nullptr);
  EXPECT_TRUE(set);
  EXPECT_EQ(count, -3);
  EXPECT_EQ(real, -150);
  EXPECT_STREQ(text.data(), "a bc");
  EXPECT_TRUE(flag);
}

TEST_F(PetscOptionsTest, AnAbsentValueChangesNothing) {
  start("", {"-n", "-other"});
  for (const char* name : {"-n", "-absent"}) {
    set = PETSC_TRUE;
    EXPECT_EQ(PetscOptionsGetInt(nullptr, nullptr, name, &count, &set), 0);
    EXPECT_FALSE(set);
    EXPECT_EQ(count, 7);
  }
  PetscOptionsHasName(nullptr, nullptr, "-n", &set);
  EXPECT_TRUE(set);

  PetscFinalize();
  start("", {});
  PetscOptionsHasName(nullptr, nullptr, "-n", &set);
  EXPECT_FALSE(set);
}

TEST_F(PetscOptionsTest, ABlockSuppliesItsPrefix) {
  start("-my_n 4 -n 5 -my_on No -my_x .5 -my_file a_long_name -my_here", {});
  flag = PETSC_TRUE;
  PetscOptionsBegin(PETSC_COMM_WORLD, "my_", "Title", nullptr);
  PetscOptionsInt("-n", "Size", nullptr, count, &count, nullptr);
  PetscOptionsBool("-on", "Switch", nullptr, flag, &flag, nullptr);
  PetscOptionsReal("-x", "Place", nullptr, real, &real, nullptr);
  PetscOptionsString("-file", "Input", nullptr, "", text.data(), text.size(), nullptr);
  PetscOptionsName("-here", "Mark", nullptr, &set);
  PetscOptionsEnd();
  EXPECT_EQ(count, 4);
  EXPECT_FALSE(flag);
  EXPECT_EQ(real, 0.5);
  EXPECT_STREQ(text.data(), "a_long_");
  EXPECT_TRUE(set);
}

TEST_F(PetscOptionsTest, ABadValueIsAnErrorThatNamesIt) {
  start("-n 1.5 -big 3000000000 -x 2cm -on maybe", {});
  testing::internal::CaptureStderr();
  EXPECT_EQ(PetscOptionsGetInt(nullptr, nullptr, "-n", &count, &set), PETSC_ERR_ARG_OUTOFRANGE);
  EXPECT_EQ(PetscOptionsGetInt(nullptr, nullptr, "-big", &count, &set), PETSC_ERR_ARG_OUTOFRANGE);
  EXPECT_EQ(PetscOptionsGetReal(nullptr, nullptr, "-x", &real, &set), PETSC_ERR_ARG_OUTOFRANGE);
  EXPECT_EQ(PetscOptionsGetBool(nullptr, nullptr, "-on", &flag, &set), PETSC_ERR_ARG_WRONG);
  EXPECT_EQ(PetscOptionsHasName(nullptr, nullptr, "on", &set), PETSC_ERR_ARG_WRONG);
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              testing::AllOf(HasSubstr("-n takes an integer"), HasSubstr("not '3000000000'"),
                             HasSubstr("-x takes a number, not '2cm'"), HasSubstr("not 'maybe'"),
                             HasSubstr("must start with a dash: on")));
  EXPECT_EQ(count, 7);
  EXPECT_FALSE(set);
}

}  // namespace

// MPI cannot start twice, so it is started here, and PetscFinalize leaves it running.
int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
#ifdef FLOPWATCH_PETSC_MPI
  MPI_Init(&argc, &argv);
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  return status;
#else
  return RUN_ALL_TESTS();
#endif
}
