package org.jacoco.tiltyard;

/**
 * What instrumented copies of the class under test call.
 *
 * <p>It lives under {@code org.jacoco} because EvoSuite's class loader shares that package; of any
 * other it would define a copy with statics of its own. It touches only memory, so no sandbox can
 * object.
 */
public final class Probe {
  private static final Error ENDLESS = new Error("endless loop");

  private static boolean[] coverage;
  private static boolean[] hits = new boolean[0];
  private static long iterations;
  private static long limit = Long.MAX_VALUE;
  private static volatile boolean tripped;

  private Probe() {}

  /** JaCoCo's probe array. */
  public static boolean[] coverage(int size) {
    boolean[] probes = coverage;
    return probes != null ? probes : allocate(size);
  }

  private static synchronized boolean[] allocate(int size) {
    if (coverage == null) {
      coverage = new boolean[size];
    }
    return coverage;
  }

  /** Notes that the place of this mutant was reached. */
  public static void hit(int mutant) {
    hits[mutant] = true;
  }

  /** Counts one iteration of a loop. Tests catch anything, so the flag is what counts. */
  public static void tick() {
    if (++iterations > limit) {
      tripped = true;
      throw ENDLESS;
    }
  }

  /** Forgets everything, before a run. The number after the last mutant's is the control's. */
  public static void reset(int mutants) {
    coverage = null;
    hits = new boolean[mutants + 1];
    tripped = false;
    restartCount(Long.MAX_VALUE);
  }

  /** Returns the iterations so far, and counts anew up to the given limit. */
  public static long restartCount(long newLimit) {
    long counted = iterations;
    iterations = 0;
    limit = newLimit;
    return counted;
  }

  /** Whether a limit was passed since the last reset. */
  public static boolean tripped() {
    return tripped;
  }

  /** The mutants hit since the last call, comma-separated. */
  public static String takeHits() {
    return take(hits);
  }

  /** The JaCoCo probes set since the last call, comma-separated. */
  public static String takeCoverage() {
    return coverage == null ? "" : take(coverage);
  }

  private static String take(boolean[] flags) {
    StringBuilder list = new StringBuilder();
    for (int i = 0; i < flags.length; i++) {
      if (flags[i]) {
        flags[i] = false;
        list.append(list.length() == 0 ? "" : ",").append(i);
      }
    }
    return list.toString();
  }
}
