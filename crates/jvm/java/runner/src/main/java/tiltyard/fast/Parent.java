package tiltyard.fast;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import org.jacoco.tiltyard.Probe;
import tiltyard.runner.Channel;
import tiltyard.runner.Patience;
import tiltyard.runner.TestClass;

/**
 * A warm JVM that never runs the subject or a suite. It forks a child for each run of the tests, so
 * whatever a run changes in memory ends with it. The harness asks for:
 *
 * <ul>
 *   <li>{@code run PURPOSE MUTANTS PATIENCE CLASS...}: a child runs the listed tests, having loaded
 *       the classes; see {@link ChildExecution.Purpose}.
 *   <li>{@code load CLASS...}: loads classes for all later children.
 *   <li>{@code holds CLASS...}: whether any of these classes is loaded.
 * </ul>
 */
public final class Parent {
  /** More than most suites draw, so that no two children see the same ones. */
  private static final int HASHES_SKIPPED = 5003;

  private final Channel channel;
  private final String testList;

  private Parent(Channel channel, String testList) {
    this.channel = channel;
    this.testList = testList;
  }

  /** Takes the list of tests, the native library, and the frameworks to warm up. */
  public static void main(String[] args) throws IOException {
    Channel channel = new Channel();
    try {
      System.load(args[1]);
      inThread(() -> WarmUp.run(Arrays.asList(args).subList(2, args.length)));
      // The JDK's first file channel opens a socket for good, which must not count as a test's.
      Files.readAllLines(Paths.get("/dev/null"));
      LoadedClasses.noteOwn();
      System.gc();
      channel.send("ready");
      Parent parent = new Parent(channel, args[0]);
      for (String[] request; (request = channel.receive()) != null; ) {
        parent.serve(request[0], Arrays.asList(request).subList(1, request.length));
      }
    } catch (Throwable ours) {
      channel.send("error", Channel.describe(ours));
    }
    Runtime.getRuntime().halt(0);
  }

  private void serve(String operation, List<String> fields) throws InterruptedException {
    if (operation.equals("load")) {
      LoadedClasses.load(fields);
      channel.send("ready");
    } else if (operation.equals("holds")) {
      channel.send("holds", LoadedClasses.includeAnyOf(fields));
    } else if (Fork.intoChild(channel)) {
      runTests(fields);
    } else {
      drawNewSeeds();
    }
  }

  /** In a child, which this ends. */
  private void runTests(List<String> fields) {
    try {
      ChildExecution.Purpose purpose = ChildExecution.Purpose.valueOf(fields.get(0));
      Probe.reset(Integer.parseInt(fields.get(1)));
      Patience patience = new Patience(Integer.parseInt(fields.get(2)));
      LoadedClasses.load(fields.subList(3, fields.size()));
      ChildExecution execution = new ChildExecution(channel, patience, purpose);
      execution.run(TestClass.read(testList));
      if (purpose == ChildExecution.Purpose.LIST_CLASSES) {
        LoadedClasses.report(channel);
      }
      execution.finish();
    } catch (OutOfMemoryError takenDown) {
      // The harness sees a run that ends too soon.
    } catch (Throwable ours) {
      channel.send("error", Channel.describe(ours));
    } finally {
      Fork.exit();
    }
  }

  /**
   * Moves on the generators that children inherit, so that a test which depends on chance does not
   * get the same numbers in every run. The JDK's other generators seed themselves from the clock.
   */
  private static void drawNewSeeds() throws InterruptedException {
    for (int i = 0; i < HASHES_SKIPPED; i++) {
      System.identityHashCode(new Object());
    }
    inThread(
        () -> {
          ThreadLocalRandom.current();
          new SplittableRandom().nextInt();
        });
  }

  /** Keeps the main thread, on which tests run, free of thread-local values. */
  private static void inThread(Runnable work) throws InterruptedException {
    Thread thread = new Thread(work, "tiltyard");
    thread.start();
    thread.join();
  }
}
