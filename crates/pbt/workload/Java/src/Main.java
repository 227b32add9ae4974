package bst;

import java.util.Optional;
import java.util.StringJoiner;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Assume;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

/**
 * {@code solve STRATEGY PROPERTY TESTS} looks for a counterexample. {@code sample STRATEGY PROPERTY
 * TESTS} only generates inputs, for the Rust checker. Both run jqwik's engine.
 */
final class Main {
  private static final StringJoiner SAMPLES = new StringJoiner(",\n", "[", "]");
  private static String strategy;
  private static String property;
  private static long passed;
  private static long discarded;
  private static Input counterexample;

  /** The clock starts with the generator, so that the JVM's and JUnit's start do not count. */
  private static long start;

  private static long end;

  public static void main(String[] args) throws Throwable {
    strategy = args[1];
    property = args[2];
    SummaryGeneratingListener listener = new SummaryGeneratingListener();
    LauncherFactory.create()
        .execute(
            LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectMethod(Main.class, args[0], Input.class))
                .configurationParameter("jqwik.tries.default", args[3])
                .configurationParameter("jqwik.maxdiscardratio.default", "1000000")
                .configurationParameter("jqwik.database", "")
                .configurationParameter("jqwik.reporting.usejunitplatform", "true")
                .build(),
            listener);
    if (counterexample == null && !listener.getSummary().getFailures().isEmpty()) {
      throw listener.getSummary().getFailures().get(0).getException();
    }
    System.out.println(args[0].equals("sample") ? SAMPLES : result());
  }

  private static String result() {
    boolean found = counterexample != null;
    return String.format(
        "{\"status\": \"%s\", \"counterexample\": %s, \"tests\": %s, \"passed\": %s,"
            + " \"discarded\": %s, \"time\": \"%sns\"}",
        found ? "found_bug" : "passed",
        found ? "\"" + counterexample + "\"" : null,
        passed + discarded + (found ? 1 : 0),
        passed,
        discarded,
        end - start);
  }

  @Provide
  Arbitrary<Input> inputs() {
    Arbitrary<Input> inputs = Strategies.named(strategy);
    start = System.nanoTime();
    return inputs;
  }

  // The edge cases of a recursive generator take longer to list than the search takes.
  @Property(shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
  boolean solve(@ForAll("inputs") Input input) {
    Optional<Boolean> holds = input.satisfies(property);
    end = System.nanoTime();
    if (holds.isEmpty()) {
      discarded++;
    } else if (holds.get()) {
      passed++;
    } else {
      counterexample = input;
    }
    Assume.that(holds.isPresent());
    return holds.get();
  }

  @Property(shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
  void sample(@ForAll("inputs") Input input) {
    long time = System.nanoTime() - start;
    SAMPLES.add("{\"value\": \"" + input + "\", \"time\": \"" + time + "ns\"}");
    start = System.nanoTime();
  }
}
