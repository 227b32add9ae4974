package tiltyard.tools.baseline;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/**
 * Runs the chosen tests again in other JVMs, orders and environments, and keeps those that agree.
 */
final class Replay {
  /**
   * Those most likely to expose a flaky test come first, since a short budget may not allow all.
   */
  private static final Environment[] ROUNDS = {
    Environment.EAST, Environment.PLAIN, Environment.WEST, Environment.PLAIN, Environment.PLAIN,
        Environment.EAST,
    Environment.PLAIN, Environment.PLAIN, Environment.PLAIN, Environment.PLAIN, Environment.PLAIN,
        Environment.PLAIN
  };

  private final Stability stability;
  private final Random random;

  Replay(Stability stability, Random random) {
    this.stability = stability;
    this.random = random;
  }

  /** The tests that repeat, in their given order, which is the one in which JUnit will run them. */
  List<Sequence> confirm(List<Sequence> tests, Sandbox unusual, Sandbox plain, Deadline deadline)
      throws IOException, InterruptedException {
    List<Sequence> suite = new ArrayList<>(tests);
    long longest = 0;
    for (int round = 0; round < ROUNDS.length; round++) {
      long before = deadline.millisLeft();
      // Leave time for the last rounds, below.
      if (round > 1 && before < 3 * longest) {
        break;
      }
      List<Sequence> order = new ArrayList<>(suite);
      if (round == 0) {
        Collections.reverse(order);
      } else if (round > 1) {
        Collections.shuffle(order, random);
      }
      Sandbox sandbox = round == 0 || round == 4 ? unusual : plain;
      List<Sequence> unreached = round(order, suite, sandbox, ROUNDS[round], deadline);
      if (round == 0) {
        suite.removeAll(new HashSet<>(unreached));
      }
      longest = Math.max(longest, before - deadline.millisLeft());
    }
    // Dropping a test changes what those after it meet, so go on until exactly these have passed.
    for (int size = -1; size != suite.size() && !deadline.passed(); ) {
      size = suite.size();
      plain.stop();
      round(new ArrayList<>(suite), suite, plain, Environment.PLAIN, deadline);
    }
    return suite;
  }

  /** Removes from the suite what disagrees, and returns the tests that there was no time for. */
  private List<Sequence> round(
      List<Sequence> order,
      List<Sequence> suite,
      Sandbox sandbox,
      Environment environment,
      Deadline deadline)
      throws IOException, InterruptedException {
    sandbox.reset(environment);
    List<List<Outcome>> results = sandbox.run(order, false, deadline);
    Set<Sequence> failed = new HashSet<>();
    for (int i = 0; i < results.size(); i++) {
      if (!stability.compare(order.get(i), results.get(i))) {
        failed.add(order.get(i));
      }
    }
    suite.removeIf(test -> failed.contains(test) || !stability.mayRun(test));
    return order.subList(results.size(), order.size());
  }
}
