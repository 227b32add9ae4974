package tiltyard.tools.evosuite;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The settings with which EvoSuite's authors enter it in the competition. Times are in seconds. */
final class ContestSettings {
  /** The competition's shortest budget. Below it, some phases would get no time at all. */
  static final int LEAST_BUDGET = 30;

  private ContestSettings() {}

  /** The entry of 2018 for version 1.0, which has no DynaMOSA; else that of 2023. */
  static List<String> flags(int budget, boolean isVersionOneZero) {
    // Half of the budget is for six phases beside the search, which gets all that they leave.
    int share = budget / 2 / 6;
    boolean isCapped = budget / 2 > 6 * 60;
    int phase = budget / 2 > 6 * 120 ? 120 : Math.min(share, 60);
    int minimisation = isCapped ? phase : (int) ((isVersionOneZero ? 1.4 : 1.2) * phase);
    int assertions = isCapped || !isVersionOneZero ? phase : (int) (0.8 * phase);
    int writing = isCapped ? phase : (int) (0.8 * phase);
    int search = budget - 2 * phase - minimisation - assertions - writing;

    List<String> flags = new ArrayList<>();
    if (isVersionOneZero) {
      flags.add("-Dassertion_strategy=all");
    } else {
      Collections.addAll(
          flags, "-generateMOSuite", "-Dalgorithm=DynaMOSA", "-Dassertion_strategy=mutation");
    }
    Collections.addAll(
        flags,
        "-mem",
        "1200",
        "-Dinitialization_timeout=" + phase,
        "-Dsearch_budget=" + search,
        "-Dglobal_timeout=" + search,
        "-Dminimization_timeout=" + minimisation,
        "-Dassertion_timeout=" + assertions,
        "-Djunit_check_timeout=" + phase,
        "-Dwrite_junit_timeout=" + writing,
        "-Dextra_timeout=" + ((long) budget + budget / 11),
        "-Dreuse_leftover_time=true",
        "-Dstopping_condition=MaxTime",
        "-Dminimize=true",
        "-Dinline=false",
        "-Dvariable_pool=true",
        "-Duse_deprecated=true",
        "-Dtest_comments=false",
        "-Dnew_statistics=false",
        "-Dstatistics_backend=NONE",
        "-Dp_functional_mocking=0.8",
        "-Dfunctional_mocking_percent=0.5",
        "-Dp_reflection_on_private=0.5",
        "-Dreflection_start_percent=0.8");
    return flags;
  }
}
