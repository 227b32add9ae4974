package org.jacoco.tiltyard;

import java.util.ArrayList;
import java.util.List;

/**
 * Proves a loop endless by seeing its local variables repeat. The instrumented class counts the
 * laps since it last did anything that could change other state, and reports its variables at
 * intervals; see {@code LoopProbes}. Comparing them with those at the last power of two finds any
 * cycle (Brent's method).
 */
public final class EndlessLoops {
  private static Thread watched;
  private static Runnable onEndless;
  private static List<Object> seen = new ArrayList<>();
  private static List<Object> saved = new ArrayList<>();
  private static long savedLap;

  private EndlessLoops() {}

  /** Watches the calling thread. A loop on any other need not keep the tests from ending. */
  public static void watch(Runnable action) {
    watched = Thread.currentThread();
    onEndless = action;
  }

  /** One variable: an integer, or the bits of a floating-point number. */
  public static void show(long value) {
    if (Thread.currentThread() == watched) {
      seen.add(value);
    }
  }

  /** One variable, which counts by its identity. */
  public static void show(Object value) {
    if (Thread.currentThread() == watched) {
      seen.add(new Object[] {value});
    }
  }

  /**
   * Ends one report of a loop's variables. {@code lap} numbers the reports since the count began.
   */
  public static void shown(long lap) {
    if (Thread.currentThread() != watched) {
      return;
    }
    // Another thread could change what the loop reads.
    if (lap > savedLap && repeats() && Thread.activeCount() == 1) {
      onEndless.run();
    }
    if (Long.bitCount(lap) == 1) {
      saved = seen;
      savedLap = lap;
    }
    seen = new ArrayList<>();
  }

  private static boolean repeats() {
    boolean same = seen.size() == saved.size();
    for (int i = 0; same && i < seen.size(); i++) {
      Object now = seen.get(i);
      Object then = saved.get(i);
      boolean areReferences = now instanceof Object[] && then instanceof Object[];
      same = areReferences ? ((Object[]) now)[0] == ((Object[]) then)[0] : now.equals(then);
    }
    return same;
  }
}
