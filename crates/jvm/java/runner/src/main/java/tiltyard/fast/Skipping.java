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
 * Decides which tests a mutant need not meet. A run is cut into parts: each test, and what lies
 * between. The unmutated run has recorded the static state after each part, and whether the part
 * escaped; see {@code Guard}.
 *
 * <p>A run with a mutant is <em>in step</em> while its state is the unmutated run's. A part in
 * which the mutant makes no difference keeps it so. Any other part does only if it escapes in
 * neither run and leaves the recorded state. In step, a test that the mutant makes no difference to
 * will pass, and is skipped if it would change nothing.
 */
final class Skipping {
  final StaticState state;

  private final long[] stateAfter;
  private final BitSet escaping = new BitSet();

  /** The parts in which the mutant made a difference to the unmutated run. */
  private final BitSet affected = new BitSet();

  private boolean isInStep;
  private boolean hasEverEscaped;
  private int part;

  /** The file has a line of the watched classes, and then a line for each recorded part. */
  Skipping(String file) throws IOException {
    List<String> lines = Files.readAllLines(Paths.get(file));
    state = new StaticState(Arrays.asList(lines.get(0).split("\t")));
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
