package tiltyard.runner;

import org.junit.internal.runners.SuiteMethod;
import org.junit.runner.Description;
import org.junit.runner.Request;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunNotifier;

/**
 * Runs one class under JUnit 3 or 4. It is a notifier and not a listener because JUnit would
 * swallow a listener's failures.
 */
final class Vintage extends RunNotifier {
  private final Execution execution;
  private final Span all;
  private final Descriptions descriptions;
  private Manners manners = new Manners();

  private Vintage(Execution execution, Span all, Descriptions descriptions) {
    this.execution = execution;
    this.all = all;
    this.descriptions = descriptions;
  }

  static void run(Execution execution, TestClass tests) throws ReflectiveOperationException {
    execution.beginGroup(tests.all());
    // EvoSuite's runner leaves its own there.
    Thread.currentThread().setContextClassLoader(ClassLoader.getSystemClassLoader());
    Manners before = new Manners();
    try {
      Runner runner = Request.aClass(tests.load()).getRunner();
      Descriptions descriptions = new Descriptions(tests, runner);
      for (Span test : descriptions.missing()) {
        execution.fail(test, new AssertionError("its runner does not take it for a test"));
      }
      // Mockito's runner looks for unused stubs only in a class that was never filtered.
      if (descriptions.hasUnlisted()) {
        filter(runner, descriptions);
      }
      execution.patience.apply(runner);
      execution.runClass(runner, new Vintage(execution, tests.all(), descriptions));
    } catch (OutOfMemoryError takenDown) {
      throw takenDown;
    } catch (NoTestsRemainException | RuntimeException | Error itsRunners) {
      execution.fail(tests.all(), itsRunners);
    }
    before.restore(execution.channel);
  }

  private static void filter(Runner runner, Descriptions listed)
      throws IllegalAccessException, NoTestsRemainException {
    if (runner instanceof SuiteMethod) {
      SuiteMethods.filter(runner, listed);
    } else {
      listed.apply(runner);
    }
  }

  @Override
  public void fireTestStarted(Description description) {
    Span test = descriptions.test(description);
    if (test != null) {
      execution.beginTest(test);
    }
    manners = new Manners();
    // Runners add listeners of their own; Mockito's renews its mocks by one.
    super.fireTestStarted(description);
  }

  @Override
  public void fireTestFinished(Description description) {
    super.fireTestFinished(description);
    manners.restore(execution.channel);
    Span test = descriptions.test(description);
    if (test != null) {
      execution.resumeGroup(all, test);
    } else {
      execution.beginGroup(all);
    }
  }

  @Override
  public void fireTestFailure(Failure failure) {
    super.fireTestFailure(failure);
    Span blamed = descriptions.blamed(failure.getDescription());
    // A runner that cannot filter also runs the tests that are known to be broken.
    if (blamed != Span.NONE) {
      execution.fail(blamed, failure.getException());
    }
  }
}
