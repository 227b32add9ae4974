package tiltyard.fast;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runners.ParentRunner;
import org.junit.runners.model.FrameworkMethod;
import tiltyard.runner.Children;
import tiltyard.runner.Patience;
import tiltyard.runner.TestClass;

/** One set of loaded classes: what a fresh JVM would have, without starting one. */
final class Generation {
  /** The name of the realm of all test classes that have no loader of their own. */
  static final String PLAIN = "";

  private static final String EVO_RUNNER = "org.evosuite.runtime.EvoRunner";
  private static final String EVO_LOADER = "org.evosuite.runtime.instrumentation.EvoClassLoader";

  private static final List<String> PLAIN_RUNNERS =
      Arrays.asList("org.junit.runners.BlockJUnit4ClassRunner", "org.junit.runners.JUnit4");

  final ClassLoader loader;
  final Patience patience;

  /**
   * Each loader that holds a copy of the subject, by a name that is the same in every generation.
   */
  final Map<ClassLoader, String> realms = new IdentityHashMap<>();

  /** Whether EvoSuite has attached its agent, which cannot be undone. */
  boolean hasForeignAgent;

  private final Map<TestClass, Kept> kept = new IdentityHashMap<>();

  /** Classes whose tests may share objects that no static field leads to, and so run together. */
  private final Set<TestClass> entangled = new HashSet<>();

  /** A runner that is known to hold no state, with all the tests that it was made for. */
  private static final class Kept {
    Runner runner;
    List<Object> methods;
  }

  Generation(ClassLoader loader, Patience patience) {
    this.loader = loader;
    this.patience = patience;
    realms.put(loader, PLAIN);
  }

  boolean usesEvoSuite() {
    return realms.size() > 1;
  }

  /**
   * A runner, made only now: making EvoSuite's changes the settings of its runtime. A later call
   * may want no test that the first did not.
   */
  Runner runner(TestClass tests, BitSet wanted)
      throws ReflectiveOperationException, NoTestsRemainException {
    Kept known = kept.get(tests);
    if (known != null) {
      List<Object> methods = new ArrayList<>();
      for (Object method : known.methods) {
        if (wanted.get(tests.numberOf(((FrameworkMethod) method).getName()))) {
          methods.add(method);
        }
      }
      Children.set(known.runner, methods);
      return known.runner;
    }
    BitSet chosen = wanted;
    if (entangled.contains(tests)) {
      chosen = new BitSet();
      chosen.set(tests.first, tests.end());
    }
    Runner runner = tests.runner(loader, chosen, patience);
    ClassLoader own = loaderOf(runner);
    if (own != loader) {
      realms.put(own, tests.name);
    }
    hasForeignAgent |= isEvoSuites(runner) && own == loader;
    boolean plain = PLAIN_RUNNERS.contains(runner.getClass().getName());
    if ((own != loader || plain) && Children.exist(runner)) {
      known = new Kept();
      known.runner = runner;
      known.methods = new ArrayList<>(Children.of(runner));
      kept.put(tests, known);
    } else if (!TestClass.keepsTestsApart(runner)) {
      entangled.add(tests);
    }
    return runner;
  }

  /** The loader in which a runner's tests run. EvoSuite makes one unless it uses an agent. */
  ClassLoader loaderOf(Runner runner) {
    if (!isEvoSuites(runner)) {
      return loader;
    }
    ClassLoader own = ((ParentRunner<?>) runner).getTestClass().getJavaClass().getClassLoader();
    return own.getClass().getName().equals(EVO_LOADER) ? own : loader;
  }

  private static boolean isEvoSuites(Runner runner) {
    return runner.getClass().getName().equals(EVO_RUNNER);
  }

  void close() throws IOException {
    if (loader instanceof SuiteLoader) {
      ((SuiteLoader) loader).close();
    }
  }
}
