package org.jacoco.tiltyard;

import java.lang.reflect.Method;
import java.util.Arrays;

/**
 * What instrumented copies of the class under test call.
 *
 * <p>It lives under {@code org.jacoco} because EvoSuite's class loader shares that package, and on
 * the boot class path so that every loader finds it. A loader that defines a copy all the same, as
 * PowerMock's does, gets one with the same arrays. It touches only memory, so no sandbox can
 * object.
 */
public final class Probe {
  // The state of a conditional jump: how its operands relate, and what follows from that.
  private static final int LESS = 1;
  private static final int EQUAL = 2;
  private static final int GREATER = 4;
  private static final int RELATIONS = LESS | EQUAL | GREATER;
  private static final int TAKEN_UNMUTATED = 8;
  private static final int TAKEN = 16;

  private static volatile boolean[][] coverage = new boolean[0][];
  private static boolean[] hits = new boolean[0];
  private static boolean[] unchanged = new boolean[0];
  private static int[] active = {-1};
  private static boolean wasMet;
  private static boolean[] hasEscaped = {false};

  /** In a copy, the class that the runner reads; else null. */
  private static Class<?> original;

  static {
    try {
      Class<?> shared = ClassLoader.getSystemClassLoader().loadClass(Probe.class.getName());
      if (shared != Probe.class) {
        share(shared);
      }
    } catch (ClassNotFoundException alone) {
      // A driver's JVM may have all its class path in a loader of its own.
    } catch (ReflectiveOperationException otherVersion) {
      throw new IllegalStateException(otherVersion);
    }
    if (original == null) {
      ProbeFile.installIfAsked();
    }
  }

  private Probe() {}

  private static void share(Class<?> shared) throws ReflectiveOperationException {
    Object[] arrays = (Object[]) shared.getMethod("arrays").invoke(null);
    hits = (boolean[]) arrays[0];
    unchanged = (boolean[]) arrays[1];
    active = (int[]) arrays[2];
    hasEscaped = (boolean[]) arrays[3];
    original = shared;
  }

  /** For a copy of this class. */
  public static Object[] arrays() {
    return new Object[] {hits, unchanged, active, hasEscaped};
  }

  /** JaCoCo's probe array for one of the measured classes. */
  public static boolean[] coverage(int type, int size) {
    boolean[][] all = coverage;
    return type < all.length && all[type] != null ? all[type] : allocate(type, size);
  }

  private static synchronized boolean[] allocate(int type, int size) {
    boolean[][] all = Arrays.copyOf(coverage, Math.max(coverage.length, type + 1));
    if (all[type] == null) {
      all[type] = original == null ? new boolean[size] : sharedCoverage(type, size);
    }
    coverage = all;
    return all[type];
  }

  private static boolean[] sharedCoverage(int type, int size) {
    try {
      Method coverage = original.getMethod("coverage", int.class, int.class);
      return (boolean[]) coverage.invoke(null, type, size);
    } catch (ReflectiveOperationException otherVersion) {
      throw new IllegalStateException(otherVersion);
    }
  }

  /** Notes that the place of this mutant was reached. */
  public static void hit(int mutant) {
    hits[mutant] = true;
  }

  /** Notes that a mutant was reached, and says whether it is the one that is switched on. */
  public static boolean on(int mutant) {
    hits[mutant] = true;
    return mutant == active[0];
  }

  /**
   * Like {@link #on(int)} for a mutant that replaces a value. An equal value counts as unchanged.
   */
  public static boolean on(int original, int replacement, int mutant) {
    if (original == replacement) {
      unchanged[mutant] = true;
      return false;
    }
    return on(mutant);
  }

  /** The same, for identity. */
  public static boolean on(Object original, Object replacement, int mutant) {
    return on(original == replacement ? 0 : 1, 0, mutant);
  }

  // What runs in a loop stays within the 35 bytes that the JIT inlines.
  private static int state(int relation, int relations) {
    return (relation & relations) == 0 ? relation : relation | TAKEN_UNMUTATED | TAKEN;
  }

  /** The state of a jump that is taken in the given relations. */
  public static int compare(int a, int b, int relations) {
    return state(a < b ? LESS : a == b ? EQUAL : GREATER, relations);
  }

  /** The same, against zero. */
  public static int compare(int a, int relations) {
    return compare(a, 0, relations);
  }

  /** The same, for identity. */
  public static int compare(Object a, Object b, int relations) {
    return compare(a == b ? 0 : 1, 0, relations);
  }

  /** The same, against null. */
  public static int compare(Object a, int relations) {
    return compare(a == null ? 0 : 1, 0, relations);
  }

  /**
   * The state of a jump after one of its mutants, given as its number above the relations in which
   * it jumps. A mutant that would decide as the original does is only noted as unchanged.
   */
  public static int branch(int state, int code) {
    if (decidesAlike(state, code)) {
      unchanged[code >> 3] = true;
      return state;
    }
    return flipped(state, code >> 3);
  }

  private static boolean decidesAlike(int state, int code) {
    return (state & code & RELATIONS) == 0
        ? (state & TAKEN_UNMUTATED) == 0
        : (state & TAKEN_UNMUTATED) != 0;
  }

  private static int flipped(int state, int mutant) {
    return on(mutant) ? state ^ TAKEN : state;
  }

  /** Makes room for this many mutants, and for one more probe that every method sets. */
  public static void reset(int mutants) {
    hits = new boolean[mutants + 1];
    unchanged = new boolean[mutants + 1];
  }

  /** From now on this mutant takes the place of the original code. */
  public static void switchOn(int mutant) {
    active[0] = mutant;
  }

  /** Whether the mutant that is switched on has been hit. */
  public static boolean met() {
    return wasMet || active[0] >= 0 && hits[active[0]];
  }

  /** Whether the mutant that is switched on has been hit since the last call. */
  public static boolean takeMet() {
    boolean isMet = active[0] >= 0 && hits[active[0]];
    if (isMet) {
      wasMet = true;
      hits[active[0]] = false;
    }
    return isMet;
  }

  /** Notes that the code is about to do something whose effects we cannot see. */
  public static void escape() {
    hasEscaped[0] = true;
  }

  /** Whether {@link #escape} was called since the last call of this method. */
  public static boolean takeEscaped() {
    boolean before = hasEscaped[0];
    hasEscaped[0] = false;
    return before;
  }

  /** The mutants hit since the last call, each followed by a comma. */
  public static String takeHits() {
    return take(hits, "");
  }

  /** Like {@link #takeHits}, for the mutants that would have done what the original did. */
  public static String takeUnchanged() {
    return take(unchanged, "");
  }

  /** Like {@link #takeHits}, for JaCoCo's probes. Each follows the number of its class. */
  public static String takeCoverage() {
    StringBuilder list = new StringBuilder();
    boolean[][] all = coverage;
    for (int type = 0; type < all.length; type++) {
      list.append(all[type] == null ? "" : take(all[type], type + ","));
    }
    return list.toString();
  }

  private static String take(boolean[] flags, String prefix) {
    StringBuilder list = new StringBuilder();
    for (int i = 0; i < flags.length; i++) {
      if (flags[i]) {
        flags[i] = false;
        list.append(prefix).append(i).append(',');
      }
    }
    return list.toString();
  }
}
