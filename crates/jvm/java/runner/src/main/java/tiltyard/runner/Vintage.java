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
  private final TestRange all;
  private final Descriptions descriptions;
  private TestCleanup cleanup = new TestCleanup();

  private Vintage(Execution execution, TestRange all, Descriptions descriptions) {
    this.execution = execution;
    this.all = all;
    this.descriptions = descriptions;
  }

  static void run(Execution execution, TestClass tests) throws ReflectiveOperationException {
    execution.beginGroup(tests.all());
    // EvoSuite's runner leaves its own loader as the context class loader.
    Thread.currentThread().setContextClassLoader(ClassLoader.getSystemClassLoader());
    TestCleanup before = new TestCleanup();
    try {
      Runner runner = Request.aClass(tests.load()).getRunner();
      Descriptions descriptions = new Descriptions(tests, runner);
      for (TestRange test : descriptions.missing()) {
        execution.fail(test, new AssertionError("its runner does not take it for a test"));
      }
      // Mockito's runner looks for unused stubs only in a class that was never filtered.
      if (descriptions.hasUnlisted()) {
        filter(runner, descriptions);
      }
      execution.stretcher.apply(runner);
      execution.runClass(runner, new Vintage(execution, tests.all(), descriptions));
    } catch (OutOfMemoryError outOfMemory) {
      throw outOfMemory;
    } catch (NoTestsRemainException | RuntimeException | Error fromRunner) {
      execution.fail(tests.all(), fromRunner);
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
    TestRange test = descriptions.test(description);
    if (test != null) {
      execution.beginTest(test);
    }
    cleanup = new TestCleanup();
    // Runners add listeners of their own; Mockito's renews its mocks by one.
    super.fireTestStarted(description);
  }

  @Override
  public void fireTestFinished(Description description) {
    super.fireTestFinished(description);
    cleanup.restore(execution.channel);
    TestRange test = descriptions.test(description);
    if (test != null) {
      execution.resumeGroup(all, test);
    } else {
      execution.beginGroup(all);
    }
  }

  @Override
  public void fireTestFailure(Failure failure) {
    super.fireTestFailure(failure);
    TestRange failedTests = descriptions.failedTests(failure.getDescription());
    // A runner that cannot filter also runs the tests that are known to be broken.
    if (failedTests != TestRange.NONE) {
      execution.fail(failedTests, failure.getException());
    }
  }
}
