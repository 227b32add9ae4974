package tiltyard.entrant.baseline;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/** Runs the chosen tests again in other JVMs, orders and climates, and keeps those that agree. */
final class Replay {
  /** The most telling come first, since a short budget may not allow all. */
  private static final Climate[] ROUNDS = {
    Climate.EAST, Climate.PLAIN, Climate.WEST, Climate.PLAIN, Climate.PLAIN, Climate.EAST,
    Climate.PLAIN, Climate.PLAIN, Climate.PLAIN, Climate.PLAIN, Climate.PLAIN, Climate.PLAIN
  };

  private final Stability stability;
  private final Random random;

  Replay(Stability stability, Random random) {
    this.stability = stability;
    this.random = random;
  }

  /** The tests that repeat, in their given order, which is the one in which JUnit will run them. */
  List<Sequence> confirm(List<Sequence> tests, Sandbox alien, Sandbox plain, Deadline deadline)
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
      Sandbox sandbox = round == 0 || round == 4 ? alien : plain;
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
      round(new ArrayList<>(suite), suite, plain, Climate.PLAIN, deadline);
    }
    return suite;
  }

  /** Removes from the suite what disagrees, and returns the tests that there was no time for. */
  private List<Sequence> round(
      List<Sequence> order,
      List<Sequence> suite,
      Sandbox sandbox,
      Climate climate,
      Deadline deadline)
      throws IOException, InterruptedException {
    sandbox.reset(climate);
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
