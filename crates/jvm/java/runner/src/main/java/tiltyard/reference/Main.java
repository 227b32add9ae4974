package tiltyard.reference;

import java.io.IOException;
import java.util.BitSet;
import org.jacoco.tiltyard.Probe;
import org.junit.runner.Description;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunNotifier;
import tiltyard.runner.Channel;
import tiltyard.runner.Manners;
import tiltyard.runner.Patience;
import tiltyard.runner.TestClass;

/**
 * The reference engine's JVM: runs the listed tests once, from the ordinary class path, and ends.
 * It is a notifier and not a listener because JUnit would swallow a listener's failures.
 */
public final class Main extends RunNotifier {
  private final Channel channel;
  private final TestClass tests;
  private final Patience patience;
  private Manners manners;

  private Main(Channel channel, TestClass tests, Patience patience) {
    this.patience = patience;
    this.channel = channel;
    this.tests = tests;
  }

  /** Takes the list of tests, the number of mutants and the patience. */
  public static void main(String[] args) throws IOException {
    Channel channel = new Channel();
    try {
      Probe.reset(Integer.parseInt(args[1]), -1);
      Teller.arrange(channel);
      Patience patience = new Patience(Integer.parseInt(args[2]));
      long start = System.nanoTime();
      for (TestClass tests : TestClass.read(args[0])) {
        new Main(channel, tests, patience).run();
      }
      channel.send("done", System.nanoTime() - start);
      Runtime.getRuntime().halt(0);
    } catch (OutOfMemoryError takenDown) {
      Runtime.getRuntime().halt(1);
    } catch (Throwable ours) {
      channel.send("error", Channel.describe(ours));
    }
  }

  private void run() throws ReflectiveOperationException {
    channel.send("class", tests.first, tests.end());
    ClassLoader loader = ClassLoader.getSystemClassLoader();
    // EvoSuite's runner leaves its own there.
    Thread.currentThread().setContextClassLoader(loader);
    BitSet all = new BitSet();
    all.set(tests.first, tests.end());
    Manners before = new Manners();
    try {
      tests.runner(loader, all, patience).run(this);
    } catch (LinkageError | SecurityException | NoTestsRemainException unusable) {
      fail(-1, unusable);
    }
    before.restore(channel);
    report(-1);
  }

  /** What ran since the last report. Code outside any test is that of every test of the class. */
  private void report(int number) {
    String coverage = Probe.takeCoverage();
    String hits = Probe.takeHits();
    if (!coverage.isEmpty() || !hits.isEmpty()) {
      int first = number < 0 ? tests.first : number;
      channel.send("ran", first, number < 0 ? tests.end() : number + 1, coverage, hits);
    }
  }

  @Override
  public void fireTestStarted(Description description) {
    report(-1);
    int number = tests.numberOf(description);
    if (number >= 0) {
      channel.send("test", number, number + 1);
    }
    manners = new Manners();
    // Runners add listeners of their own; Mockito's renews its mocks by one.
    super.fireTestStarted(description);
  }

  @Override
  public void fireTestFinished(Description description) {
    super.fireTestFinished(description);
    manners.restore(channel);
    report(tests.numberOf(description));
    channel.send("class", tests.first, tests.end());
  }

  @Override
  public void fireTestFailure(Failure failure) {
    super.fireTestFailure(failure);
    if (!tests.isDiscarded(failure.getDescription())) {
      fail(tests.numberOf(failure.getDescription()), failure.getException());
    }
  }

  /** A failure outside any test is one of every test of the class. */
  private void fail(int number, Throwable thrown) {
    String kind = thrown instanceof OutOfMemoryError ? "memory" : "plain";
    int first = number < 0 ? tests.first : number;
    channel.send(
        "fail",
        first,
        number < 0 ? tests.end() : number + 1,
        kind,
        patience.of(thrown),
        Channel.describe(thrown));
  }
}
