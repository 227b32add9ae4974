package tiltyard.tools.baseline;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Keeps the sequences that showed new {@link Traits}, and picks a small, varied suite of them. */
final class Archive {
  private static final int MOST_PER_OPERATION = 600;

  private static final class Candidate {
    final Sequence test;
    final Set<String> traits;

    Candidate(Sequence test, Set<String> traits) {
      this.test = test;
      this.traits = traits;
    }
  }

  /** What is known of one operation. */
  private static final class OperationTests {
    final Set<String> seen = new HashSet<>();
    final List<Candidate> candidates = new ArrayList<>();
    final Set<String> shown = new HashSet<>();
    final List<Sequence> chosen = new ArrayList<>();

    /** Chooses the test that adds most for its length; false if none adds anything. */
    boolean chooseNext() {
      Candidate best = null;
      double bestScore = 0;
      for (Candidate candidate : candidates) {
        int gain = 0;
        for (String trait : candidate.traits) {
          gain += shown.contains(trait) ? 0 : Traits.weight(trait);
        }
        double score = gain / (10.0 + candidate.test.focus);
        if (score > bestScore) {
          best = candidate;
          bestScore = score;
        }
      }
      if (best != null) {
        shown.addAll(best.traits);
        candidates.remove(best);
        chosen.add(best.test);
      }
      return best != null;
    }
  }

  private final Map<Operation, OperationTests> byOperation = new LinkedHashMap<>();

  /** Says whether the sequence did something new, and if so keeps it when it {@code isTest}. */
  boolean offer(Sequence sequence, boolean isTest) {
    OperationTests tests =
        byOperation.computeIfAbsent(sequence.call().operation, operation -> new OperationTests());
    Set<String> traits = Traits.of(sequence);
    int gain = 0;
    for (String trait : traits) {
      gain += tests.seen.add(trait) ? Traits.weight(trait) : 0;
    }
    // The more candidates an operation has, the more new traits a further one must show.
    if (isTest && gain > 3 * tests.candidates.size() / MOST_PER_OPERATION) {
      tests.candidates.add(new Candidate(sequence, traits));
    }
    return gain > 0;
  }

  /** Takes from each operation in turn, and returns the tests grouped by operation. */
  List<Sequence> select(int most, Stability stability, Deadline deadline) {
    // Replaying needs the rest of the time.
    Deadline limit = new Deadline(deadline.millisLeft() / 3);
    for (OperationTests tests : byOperation.values()) {
      tests.candidates.removeIf(candidate -> !stability.mayRun(candidate.test));
    }
    List<OperationTests> open = new ArrayList<>(byOperation.values());
    int count = 0;
    do {
      for (Iterator<OperationTests> tests = open.iterator(); tests.hasNext() && count < most; ) {
        if (tests.next().chooseNext()) {
          count++;
        } else {
          tests.remove();
        }
      }
    } while (count < most && !open.isEmpty() && !limit.passed());
    List<Sequence> suite = new ArrayList<>();
    for (OperationTests tests : byOperation.values()) {
      suite.addAll(tests.chosen);
    }
    return suite;
  }
}
