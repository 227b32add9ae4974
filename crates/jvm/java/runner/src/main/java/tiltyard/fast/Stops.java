package tiltyard.fast;

import java.util.BitSet;
import org.jacoco.tiltyard.Probe;
import tiltyard.runner.TestRange;

/**
 * Decides where a late fork may stop, and leave the tests that follow to its leader. The harness
 * names the steps before which that would save time. It is safe there if JUnit holds no object that
 * the mutant has had a hand in, since only static fields and files are compared.
 */
final class Stops {
  private final BitSet worthwhile = new BitSet();

  /** The tests that may get such an object. */
  private TestRange affected = TestRange.NONE;

  private TestRange ofLastStep = TestRange.NONE;

  /** Takes pairs of a first step and the one after the last, separated by commas. */
  Stops(String ranges) {
    String[] bounds = ranges.split(",");
    for (int i = 0; i < bounds.length; i += 2) {
      worthwhile.set(Integer.parseInt(bounds[i]), Integer.parseInt(bounds[i + 1]));
    }
  }

  /**
   * Must be called before every step, with its tests and with the kind of the last step's class.
   */
  boolean allowStopBefore(int step, TestRange tests, boolean wasPlainClass) {
    if (Probe.takeMet()) {
      affected = wasPlainClass ? affected.with(ofLastStep) : TestRange.ALL;
    }
    ofLastStep = tests;
    if (affected.contains(tests)) {
      return false;
    }
    affected = TestRange.NONE;
    return worthwhile.get(step);
  }
}
