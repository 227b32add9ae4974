package tiltyard.fast;

import java.io.IOException;
import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import org.junit.runner.Request;
import org.junit.runner.Runner;
import org.junit.runners.BlockJUnit4ClassRunner;
import org.junit.runners.ParentRunner;

/** One set of loaded classes: what a fresh JVM would have, without starting one. */
final class Generation {
  /** The name of the realm of all test classes that have no loader of their own. */
  static final String PLAIN = "";

  final ClassLoader loader;

  /**
   * Each loader that holds a copy of the subject, by a name that is the same in every generation.
   */
  final Map<ClassLoader, String> realms = new IdentityHashMap<>();

  /** Whether EvoSuite has attached its agent, which cannot be undone. */
  boolean hasForeignAgent;

  private final Map<String, Runner> runners = new HashMap<>();

  Generation(ClassLoader loader) {
    this.loader = loader;
    realms.put(loader, PLAIN);
  }

  boolean usesEvoSuite() {
    return realms.size() > 1;
  }

  /** An unfiltered runner, made only now: making EvoSuite's changes the settings of its runtime. */
  Runner runner(String testClass) throws ReflectiveOperationException {
    Runner runner = runners.get(testClass);
    if (runner != null) {
      Field selection = ParentRunner.class.getDeclaredField("filteredChildren");
      selection.setAccessible(true);
      selection.set(runner, null);
      return runner;
    }
    runner = Request.aClass(Class.forName(testClass, false, loader)).getRunner();
    if (EvoSuite.isRunner(runner)) {
      ClassLoader own = EvoSuite.loaderOf(runner);
      hasForeignAgent |= own == null;
      if (own != null) {
        realms.put(own, testClass);
        runners.put(testClass, runner);
      }
    } else if (runner.getClass() == BlockJUnit4ClassRunner.class) {
      runners.put(testClass, runner);
    }
    return runner;
  }

  /** The loader in which a runner's tests run. */
  ClassLoader loaderOf(Runner runner) {
    ClassLoader own = EvoSuite.isRunner(runner) ? EvoSuite.loaderOf(runner) : null;
    return own != null ? own : loader;
  }

  void close() throws IOException {
    if (loader instanceof SuiteLoader) {
      ((SuiteLoader) loader).close();
    }
  }
}
