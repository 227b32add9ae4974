package tiltyard.runner;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.engine.JupiterTestEngine;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherConfig;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.runner.Description;
import org.junit.runner.Runner;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunNotifier;

/** Runs JUnit 5 tests as a JUnit 4 runner would, so that the engines need not tell them apart. */
final class Jupiter extends Runner {
  private static Launcher launcher;

  private final Class<?> type;
  private final Set<String> methods;

  private final TestPlan plan;

  private Jupiter(Class<?> type, Set<String> methods) {
    this.type = type;
    this.methods = methods;
    PostDiscoveryFilter wanted =
        test -> FilterResult.includedIf(methodOf(test.getSource().orElse(null)) != null);
    plan =
        launcher()
            .discover(
                LauncherDiscoveryRequestBuilder.request()
                    .selectors(DiscoverySelectors.selectClass(type))
                    .filters(wanted)
                    .enableImplicitConfigurationParameters(false)
                    .build());
  }

  /** Not a constructor, or the verifier would load this class for suites without JUnit 5. */
  static Runner discover(Class<?> type, Set<String> methods) {
    try {
      return new Jupiter(type, methods);
    } catch (LinkageError mixed) {
      throw cannotRun(mixed);
    }
  }

  private static IllegalStateException cannotRun(Throwable cause) {
    return new IllegalStateException(
        "JUnit 5 cannot run; is another version among the subject's jars? " + cause);
  }

  @Override
  public Description getDescription() {
    return Description.createSuiteDescription(type.getName());
  }

  @Override
  public void run(RunNotifier notifier) {
    Relay relay = new Relay(notifier);
    try {
      launcher().execute(plan, relay);
    } catch (LinkageError mixed) {
      relay.ours.add(mixed);
    }
    if (!relay.ours.isEmpty()) {
      throw cannotRun(relay.ours.get(0));
    }
  }

  private static Launcher launcher() {
    if (launcher == null) {
      // Nothing that lies on the class path may add engines or listeners.
      launcher =
          LauncherFactory.create(
              LauncherConfig.builder()
                  .enableTestEngineAutoRegistration(false)
                  .enableTestExecutionListenerAutoRegistration(false)
                  .enableLauncherSessionListenerAutoRegistration(false)
                  .enableLauncherDiscoveryListenerAutoRegistration(false)
                  .enablePostDiscoveryFilterAutoRegistration(false)
                  .addTestEngines(new JupiterTestEngine())
                  .build());
    }
    return launcher;
  }

  /** The name of the wanted method that a test comes from, or null. */
  private String methodOf(TestSource source) {
    if (!(source instanceof MethodSource)) {
      return null;
    }
    MethodSource method = (MethodSource) source;
    boolean wanted =
        method.getClassName().equals(type.getName()) && methods.contains(method.getMethodName());
    return wanted ? method.getMethodName() : null;
  }

  /** A method is one test, whatever cases and dynamic tests it has beneath it. */
  private final class Relay implements TestExecutionListener {
    final List<Throwable> ours = new ArrayList<>();
    private final RunNotifier notifier;
    private final Set<String> unseen = new LinkedHashSet<>(methods);
    private TestIdentifier running;

    Relay(RunNotifier notifier) {
      this.notifier = notifier;
    }

    @Override
    public void testPlanExecutionStarted(TestPlan plan) {
      for (TestIdentifier root : plan.getRoots()) {
        plan.getDescendants(root).forEach(this::seen);
      }
    }

    @Override
    public void testPlanExecutionFinished(TestPlan plan) {
      Throwable why = new AssertionError("JUnit 5 does not take it for a test");
      for (String method : unseen) {
        Description test = Description.createTestDescription(type.getName(), method);
        tell(() -> notifier.fireTestFailure(new Failure(test, why)));
      }
    }

    @Override
    public void executionStarted(TestIdentifier test) {
      if (running == null && methodOf(test.getSource().orElse(null)) != null) {
        running = test;
        tell(() -> notifier.fireTestStarted(current()));
      }
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
      if (result.getStatus() == TestExecutionResult.Status.FAILED) {
        Throwable thrown = result.getThrowable().orElseGet(AssertionError::new);
        if (test.getParentId().isPresent()) {
          tell(() -> notifier.fireTestFailure(new Failure(current(), thrown)));
        } else {
          ours.add(thrown);
        }
      }
      if (test.equals(running)) {
        tell(() -> notifier.fireTestFinished(current()));
        running = null;
      }
    }

    private void seen(TestIdentifier test) {
      unseen.remove(methodOf(test.getSource().orElse(null)));
    }

    private Description current() {
      return running == null
          ? getDescription()
          : Description.createTestDescription(type.getName(), methodOf(running.getSource().get()));
    }

    /** JUnit 5 swallows what a listener throws. */
    private void tell(Runnable news) {
      try {
        news.run();
      } catch (RuntimeException failure) {
        ours.add(failure);
      }
    }
  }
}
