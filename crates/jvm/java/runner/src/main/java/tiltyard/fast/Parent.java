package tiltyard.fast;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import org.jacoco.tiltyard.Probe;
import tiltyard.runner.Channel;
import tiltyard.runner.ClassReplacer;
import tiltyard.runner.Mocking;
import tiltyard.runner.TestClass;
import tiltyard.runner.TimeoutStretcher;

/**
 * A warm JVM that never runs the subject or a suite. It forks a child for each run of the tests, so
 * whatever a run changes in memory ends with it. The harness asks for:
 *
 * <ul>
 *   <li>{@code run PURPOSE MUTANTS PERCENT RECORD MOCKED LOADED WATCHED}: a child runs the listed
 *       tests; see {@link ChildExecution.Purpose}. The record is the file for {@link TestSkipper},
 *       if there is one. The others are lists of classes to get ready beforehand, and last those
 *       whose state late forks compare.
 *   <li>{@code load CLASS...}: loads classes of the JDK for all later children.
 *   <li>{@code switch CLASSPATH COUNT ENTRY... FILE...}: see {@link ClassPathSwitch#switchTo}.
 * </ul>
 */
public final class Parent {
  /** More identity hashes than most suites draw, so that no two children see the same ones. */
  private static final int HASHES_SKIPPED = 5003;

  private final Channel channel;
  private final String testList;
  private final boolean usesEvoSuite;
  private final ClassPathSwitch classPath;

  private Parent(Channel channel, String[] args, ClassPathSwitch classPath) {
    this.classPath = classPath;
    this.channel = channel;
    testList = args[0];
    usesEvoSuite = Arrays.asList(args).contains("evosuite");
  }

  /** Takes the list of tests, the native library, and the frameworks to warm up. */
  public static void main(String[] args) throws IOException {
    Channel channel = new Channel();
    try {
      System.load(args[1]);
      JdkInternals.prepare();
      StaticState.prepare();
      ClassPathSwitch classPath = new ClassPathSwitch();
      inThread(() -> WarmUp.run(Arrays.asList(args).subList(2, args.length)));
      // The JDK's first file channel opens a socket for good, which must not count as a test's.
      Files.readAllLines(Paths.get("/dev/null"));
      LoadedClasses.noteOwn();
      System.gc();
      channel.send("ready");
      Parent parent = new Parent(channel, args, classPath);
      for (String[] request; (request = channel.receive()) != null; ) {
        parent.serve(request[0], Arrays.asList(request).subList(1, request.length));
      }
    } catch (Throwable ours) {
      channel.send("error", Channel.describe(ours));
    }
    Runtime.getRuntime().halt(0);
  }

  private void serve(String operation, List<String> fields)
      throws IOException, InterruptedException, ReflectiveOperationException {
    if (operation.equals("load")) {
      LoadedClasses.load(fields);
      channel.send("ready");
    } else if (operation.equals("switch")) {
      int end = 2 + Integer.parseInt(fields.get(1));
      List<String> files = fields.subList(end, fields.size());
      channel.send("switched", classPath.switchTo(fields.get(0), fields.subList(2, end), files));
    } else if (Fork.intoChild(channel)) {
      runTests(fields);
    } else {
      drawNewSeeds();
    }
  }

  /** Runs the tests in a child, and then ends that process. */
  private void runTests(List<String> fields) {
    try {
      ChildExecution.Purpose purpose = ChildExecution.Purpose.valueOf(fields.get(0));
      Probe.reset(Integer.parseInt(fields.get(1)));
      TimeoutStretcher stretcher = new TimeoutStretcher(Integer.parseInt(fields.get(2)));
      TestSkipper skipper = fields.get(3).isEmpty() ? null : new TestSkipper(fields.get(3));
      ClassReplacer.install(new File(testList).getParentFile(), !usesEvoSuite, channel);
      names(fields.get(4)).forEach(Mocking::prepare);
      LoadedClasses.load(names(fields.get(5)));
      if (purpose == ChildExecution.Purpose.LIST_CLASSES) {
        LoadedClasses.reportRewriting(channel);
      }
      List<String> watched = names(fields.get(6));
      StaticState state = watched.isEmpty() ? null : new StaticState(watched, true);
      ChildExecution execution = new ChildExecution(channel, stretcher, purpose, skipper, state);
      execution.run(TestClass.read(testList));
      if (purpose == ChildExecution.Purpose.LIST_CLASSES) {
        LoadedClasses.report(channel);
      }
      execution.finish();
    } catch (OutOfMemoryError outOfMemory) {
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

  private static List<String> names(String list) {
    return list.isEmpty() ? Collections.emptyList() : Arrays.asList(list.split(";"));
  }

  /** Keeps the main thread, on which tests run, free of thread-local values. */
  private static void inThread(Runnable work) throws InterruptedException {
    Thread thread = new Thread(work, "tiltyard");
    thread.start();
    thread.join();
  }
}
