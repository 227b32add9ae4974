package tiltyard.fast;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jacoco.tiltyard.Probe;
import tiltyard.runner.Channel;

/**
 * Decides which tests need not run on a mutant. A run is cut into parts: each test, and what lies
 * between two. For each part the unmutated run has recorded the static state at its end, and
 * whether it <em>escaped</em>: did anything whose effect that state may not show. See {@code
 * AddEscapeProbes}.
 *
 * <p>A run with a mutant is <em>in step</em> while its state equals the unmutated run's. It stays
 * in step through a part in which the mutant makes no difference, and through any other part that
 * escapes in neither run and ends in the recorded state. While the run is in step, a test that the
 * mutant makes no difference to will pass. That test is skipped if it changes no state.
 */
final class TestSkipper {
  final StaticState state;

  private final long[] stateAfter;
  private final BitSet escaping = new BitSet();

  /** The parts in which the mutant made a difference to the unmutated run. */
  private final BitSet affected = new BitSet();

  private boolean isInStep;
  private boolean hasEverEscaped;
  private int part;

  /** The file has a line of the watched classes, and then a line for each recorded part. */
  TestSkipper(String file) throws IOException {
    List<String> lines = Files.readAllLines(Paths.get(file));
    state = new StaticState(Arrays.asList(lines.get(0).split("\t")), false);
    stateAfter = new long[lines.size() - 1];
    for (int i = 0; i < stateAfter.length; i++) {
      String[] fields = lines.get(i + 1).split("\t");
      stateAfter[i] = Long.parseLong(fields[0]);
      escaping.set(i, Boolean.parseBoolean(fields[1]));
    }
  }

  /** From here on a mutant is switched on, which affects these parts. */
  void follow(List<String> parts) {
    for (String number : parts) {
      affected.set(Integer.parseInt(number));
    }
    isInStep = true;
    hasEverEscaped = false;
  }

  /** Ends a part of the unmutated run, and reports it. */
  void recordPart(Channel channel) {
    channel.send("part", state.hash(), Probe.takeEscaped());
  }

  /** Ends a part of any other run. */
  void endPart() {
    boolean hasEscaped = Probe.takeEscaped();
    hasEverEscaped |= hasEscaped;
    boolean isAffected = Probe.takeMet() || affected.get(part);
    if (isInStep && isAffected) {
      isInStep = !hasEscaped && isKnown(part) && state.hash() == stateAfter[part];
    }
    part++;
  }

  /**
   * Whether all since the fork follows from the state at the fork, with no clock, generator or
   * thread. It is asked only when the run is about to end.
   */
  boolean isDetermined() {
    return !hasEverEscaped && !Probe.takeEscaped();
  }

  /** Whether the part that begins now can be left out. */
  boolean canSkipPart() {
    return isInStep
        && !affected.get(part)
        && isKnown(part)
        && stateAfter[part] == stateAfter[part - 1];
  }

  /** Whether all that is left would go as it did without the mutant. */
  boolean canSkipRest() {
    return isInStep && affected.nextSetBit(part) < 0;
  }

  private boolean isKnown(int number) {
    return number < stateAfter.length
        && !escaping.get(number)
        && stateAfter[number] != StaticState.UNKNOWN;
  }
}
