package tiltyard.runner;

import java.io.File;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.engine.JupiterTestEngine;
import org.junit.platform.commons.JUnitException;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestEngine;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.LauncherSession;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherConfig;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs a suite's JUnit 5 classes as Maven does: in one session, and as one plan. */
final class Jupiter {
  private final Execution execution;
  private final JupiterListener listener;

  /** The listed tests that JUnit has found. */
  private final Set<TestRange> found = new HashSet<>();

  private Jupiter(Execution execution, List<TestClass> classes) {
    this.execution = execution;
    listener = new JupiterListener(execution, classes);
  }

  static void run(Execution execution, List<TestClass> classes) throws ClassNotFoundException {
    Jupiter jupiter = new Jupiter(execution, classes);
    TestRange all = jupiter.listener.all;
    execution.beginGroup(all);
    TestCleanup before = new TestCleanup();
    try (LauncherSession session = LauncherFactory.openSession(jupiter.configuration())) {
      Launcher launcher = session.getLauncher();
      launcher.execute(jupiter.plan(launcher, classes), jupiter.listener);
    } catch (OutOfMemoryError outOfMemory) {
      throw outOfMemory;
    } catch (RuntimeException | Error thrown) {
      jupiter.fail(all, thrown);
    }
    if (jupiter.listener.engineFailure != null) {
      jupiter.fail(all, jupiter.listener.engineFailure);
    }
    before.restore(execution.channel);
  }

  /** Nothing on the class path may add an engine, or take tests away. */
  private LauncherConfig configuration() {
    return LauncherConfig.builder()
        .enableTestEngineAutoRegistration(false)
        .enablePostDiscoveryFilterAutoRegistration(false)
        .enableLauncherDiscoveryListenerAutoRegistration(false)
        .enableTestExecutionListenerAutoRegistration(!execution.isWarmUp)
        .enableLauncherSessionListenerAutoRegistration(!execution.isWarmUp)
        .addTestEngines(new JupiterTestEngine())
        .build();
  }

  /** A plan of the listed tests. Those that JUnit refuses are left out, and fail. */
  private TestPlan plan(Launcher launcher, List<TestClass> classes) throws ClassNotFoundException {
    List<TestClass> accepted = classes;
    TestPlan plan;
    try {
      plan = discover(launcher, classes);
    } catch (RuntimeException | LinkageError ofSomeClass) {
      accepted = withoutRefused(launcher, classes);
      plan = discover(launcher, accepted);
    }
    for (TestClass tests : accepted) {
      for (TestRange test : tests.each()) {
        if (!found.contains(test)) {
          execution.fail(test, new AssertionError("JUnit 5 does not take it for a test"));
        }
      }
    }
    return plan;
  }

  /** JUnit gives up all classes for a fault in one, so each is shown to it alone. */
  private List<TestClass> withoutRefused(Launcher launcher, List<TestClass> classes)
      throws ClassNotFoundException {
    List<TestClass> accepted = new ArrayList<>();
    for (int i = 0; i < classes.size(); i++) {
      try {
        discover(launcher, classes.subList(i, i + 1));
        accepted.add(classes.get(i));
      } catch (RuntimeException | LinkageError refusal) {
        fail(classes.get(i).all(), refusal);
      }
    }
    return accepted;
  }

  private TestPlan discover(Launcher launcher, List<TestClass> classes)
      throws ClassNotFoundException {
    PostDiscoveryFilter listed =
        descriptor -> {
          TestRange test = listener.test(descriptor.getUniqueId(), descriptor.getSource());
          found.add(test);
          return FilterResult.includedIf(test != TestRange.NONE);
        };
    LauncherDiscoveryRequestBuilder request =
        LauncherDiscoveryRequestBuilder.request()
            .filters(listed)
            .enableImplicitConfigurationParameters(!execution.isWarmUp)
            .configurationParameter("junit.jupiter.execution.parallel.enabled", "false")
            .configurationParameter("junit.platform.discovery.issue.failure.phase", "discovery");
    for (TestClass tests : classes) {
      request.selectors(DiscoverySelectors.selectClass(tests.load()));
    }
    return launcher.discover(request.build());
  }

  /** JUnit's own failure is the suite's, unless the subject has replaced some of JUnit. */
  private void fail(TestRange tests, Throwable thrown) {
    Class<?>[] parts = {
      Test.class, JupiterTestEngine.class, JUnitException.class, TestEngine.class, Launcher.class
    };
    Set<String> folders = new HashSet<>();
    for (Class<?> part : parts) {
      String jar = part.getProtectionDomain().getCodeSource().getLocation().getPath();
      folders.add(new File(jar).getParent());
    }
    if (folders.size() > 1) {
      throw new IllegalStateException(
          "JUnit 5 cannot run beside the version among the subject's jars: " + thrown);
    }
    execution.fail(tests, thrown);
  }
}
