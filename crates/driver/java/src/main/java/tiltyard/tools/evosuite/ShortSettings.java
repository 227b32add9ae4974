package tiltyard.tools.evosuite;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Settings for a budget that is too short for {@link ContestSettings}. The limits of EvoSuite's
 * phases add up. All times are in seconds.
 */
final class ShortSettings {
  /** For the run's record. */
  static final String DEPARTURES =
      "a budget below 30 s: only lines, branches and exceptions as goals, shorter tests, a smaller"
          + " population, assertions on each call, no mocks and no private access";

  /** Starting two JVMs and reading the JDK's class hierarchy, on an idle machine. */
  private static final int START = 4;

  /** EvoSuite's limit for one test. It starts none that close to the end of a phase. */
  private static final int TEST_TIMEOUT = 3;

  /** Below this, minimising tends to run out of time, and then its work is thrown away. */
  private static final int LEAST_FOR_MINIMISING = 20;

  final int search;
  final int minimisation;
  final int assertions;
  final int check;
  final int writing;
  private final int budget;

  ShortSettings(int budget) {
    this.budget = budget;
    int usable = Math.max(0, budget - START);
    // The search goes on for a second longer than it is told to.
    search = Math.max(1, share(usable, 60) - 1);
    minimisation =
        budget < LEAST_FOR_MINIMISING ? 0 : Math.max(TEST_TIMEOUT + 1, share(usable, 20));
    assertions = TEST_TIMEOUT + Math.max(1, share(usable, 5));
    check = TEST_TIMEOUT + Math.max(2, share(usable, 10));
    writing = TEST_TIMEOUT + Math.max(2, share(usable, 5));
  }

  private static int share(int seconds, int percent) {
    return (int) ((long) seconds * percent / 100);
  }

  List<String> flags() {
    List<String> flags = new ArrayList<>();
    Collections.addAll(
        flags,
        "-mem",
        "2048",
        // Not a share: without all of its initialisation EvoSuite can do nothing.
        "-Dinitialization_timeout=" + Math.max(START, budget),
        "-Dsearch_budget=" + search,
        "-Dglobal_timeout=" + search,
        "-Dminimize=" + (minimisation > 0),
        "-Dminimization_timeout=" + minimisation,
        "-Dassertion_timeout=" + assertions,
        "-Djunit_check_timeout=" + check,
        "-Dwrite_junit_timeout=" + writing,
        "-Dextra_timeout=" + writing,
        // The default chooses assertions by mutation, and leaves none if it runs out of time.
        "-Dassertion_strategy=UNIT",
        // It can change what the subject returns, and UNIT would assert those results.
        "-Dstring_replacement=false",
        // The default criteria run mutants, and a first population of 50 suites outlasts the
        // search.
        "-Dcriterion=LINE:BRANCH:EXCEPTION",
        "-Dchromosome_length=10",
        "-Dpopulation=" + Math.max(5, search));
    return flags;
  }
}
