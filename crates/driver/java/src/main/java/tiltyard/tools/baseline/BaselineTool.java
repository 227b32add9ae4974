package tiltyard.tools.baseline;

import java.io.File;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import tiltyard.tools.Launch;
import tiltyard.tools.Launch.UsageException;
import tiltyard.tools.Protocol;

/** The baseline tool: feedback-directed random generation. Explore, select, replay, write. */
public final class BaselineTool implements Protocol.Generator {
  private final int seed;
  private boolean assertions = true;
  private int maxTests = 400;

  private BaselineTool(String[] args) throws UsageException {
    seed = Launch.seed();
    for (int i = 0; i < args.length; i++) {
      if (args[i].equals("--no-assertions")) {
        assertions = false;
      } else if (args[i].equals("--max-tests")) {
        maxTests = Launch.integer("--max-tests", Launch.value(args, i++), 1);
      } else {
        throw new UsageException("unknown option " + args[i]);
      }
    }
  }

  /** Speaks the runtool protocol on standard input and output until the last class is done. */
  public static void serve(String[] args) throws UsageException, IOException, InterruptedException {
    new Protocol(System.in, System.out).serve(Collections.emptyList(), new BaselineTool(args));
  }

  @Override
  public void generate(List<File> classPath, String className, int budgetSeconds)
      throws IOException, InterruptedException {
    Schedule schedule = new Schedule(budgetSeconds);
    Random random = new Random(seed);
    // All three JVMs boot while we study the class, so that a short budget is not spent waiting.
    try (Sandbox first = new Sandbox(classPath, className, schedule, false);
        Sandbox second = new Sandbox(classPath, className, schedule, true);
        Sandbox third = new Sandbox(classPath, className, schedule, false);
        Subject subject = new Subject(classPath, className)) {
      OperationCatalog catalog = new OperationCatalog(subject, schedule.study);
      ScalarChooser scalars =
          new ScalarChooser(random, GivenLiterals.literals(subject.target, schedule.explore));
      Stability stability = new Stability();
      Archive archive = new Archive();
      int tried =
          new Explorer(subject, catalog, archive, stability, scalars, random)
              .run(first, schedule.explore);
      first.stopAll();
      List<Sequence> chosen = archive.select(maxTests, stability, schedule.replay);
      List<Sequence> suite =
          new Replay(stability, random).confirm(chosen, second, third, schedule.replay);
      new SuiteWriter(subject, stability, assertions).write(suite, Protocol.TESTS.toPath());
      System.err.println(
          ("baseline: " + className + ": " + tried + " sequences tried, " + chosen.size())
              + (" chosen, " + suite.size() + " repeatable and written"));
    } catch (ClassNotFoundException | LinkageError e) {
      // The classes that follow may be sound.
      System.err.println("baseline: no tests for " + className + ", which does not load: " + e);
    }
  }
}
