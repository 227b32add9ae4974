package tiltyard.runner;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/** Turns JUnit 5's events into steps. A method is one test, whatever cases it has beneath it. */
final class JupiterListener implements TestExecutionListener {
  /** The tests of all classes. */
  final TestRange all;

  /** What went wrong outside any class, or null. */
  Throwable engineFailure;

  private final Execution execution;
  private final PlainClasses plainClasses = new PlainClasses();
  private final Map<String, TestClass> classes = new HashMap<>();

  /** What has started and not yet finished, innermost first, down to a method. */
  private final Deque<Started> open = new ArrayDeque<>();

  private static final class Started {
    final TestIdentifier identifier;
    final TestRange tests;
    final boolean isMethod;
    final TestCleanup cleanup = new TestCleanup();

    Started(TestIdentifier identifier, TestRange tests, boolean isMethod) {
      this.identifier = identifier;
      this.tests = tests;
      this.isMethod = isMethod;
    }
  }

  JupiterListener(Execution execution, List<TestClass> listed) {
    this.execution = execution;
    TestRange span = TestRange.NONE;
    for (TestClass tests : listed) {
      classes.put(tests.name, tests);
      span = span.with(tests.all());
    }
    all = span;
  }

  /** The listed test that a method is, or {@link TestRange#NONE}. */
  TestRange test(UniqueId id, Optional<TestSource> source) {
    TestClass tests = topOf(id);
    if (tests == null || !(source.orElse(null) instanceof MethodSource)) {
      return TestRange.NONE;
    }
    MethodSource method = (MethodSource) source.get();
    String signature = method.getMethodName() + "(" + method.getMethodParameterTypes() + ")";
    return tests.test(classOf(id), signature);
  }

  /** The segment after the engine's names the class that JUnit was given. */
  private TestClass topOf(UniqueId id) {
    List<UniqueId.Segment> segments = id.getSegments();
    return segments.size() < 2 ? null : classes.get(segments.get(1).getValue());
  }

  /** A nested class is named after the class that it runs in, which may have inherited it. */
  private static String classOf(UniqueId id) {
    String name = id.getSegments().get(1).getValue();
    for (UniqueId.Segment segment : id.getSegments()) {
      if (segment.getType().startsWith("nested-class")) {
        name += "$" + segment.getValue();
      }
    }
    return name;
  }

  @Override
  public void testPlanExecutionStarted(TestPlan plan) {
    plainClasses.configure(plan.getConfigurationParameters());
  }

  @Override
  public void executionStarted(TestIdentifier identifier) {
    if (!open.isEmpty() && open.peek().isMethod) {
      return;
    }
    UniqueId id = identifier.getUniqueIdObject();
    TestClass top = topOf(id);
    TestRange test = test(id, identifier.getSource());
    if (test != TestRange.NONE) {
      execution.beginTest(test);
      open.push(new Started(identifier, test, true));
    } else if (top != null) {
      TestRange within = top.within(classOf(id));
      TestRange group = within == TestRange.NONE ? top.all() : within;
      execution.beginGroup(group);
      execution.isPlainClass = plainClasses.has(identifier);
      open.push(new Started(identifier, group, false));
    }
  }

  @Override
  public void executionFinished(TestIdentifier identifier, TestExecutionResult result) {
    Started innermost = open.peek();
    if (result.getStatus() == TestExecutionResult.Status.FAILED) {
      Throwable thrown = result.getThrowable().orElseGet(AssertionError::new);
      if (innermost == null) {
        engineFailure = thrown;
      } else {
        execution.fail(innermost.tests, thrown);
      }
    }
    if (innermost != null && innermost.identifier.equals(identifier)) {
      open.pop().cleanup.restore(execution.channel);
      execution.resumeGroup(open.isEmpty() ? all : open.peek().tests, innermost.tests);
    }
  }
}
