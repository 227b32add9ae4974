package tiltyard.fast;

import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import tiltyard.runner.Channel;
import tiltyard.runner.Execution;
import tiltyard.runner.Mocking;
import tiltyard.runner.TestClass;

/** Uses the frameworks on tests of our own, until the JIT has compiled what every test needs. */
final class WarmUp {
  private static final int ROUNDS = 60;
  private static final int MOCKED_CLASSES = 6;

  private WarmUp() {}

  /** A framework that does not work here stays cold, and the suite's tests will show why. */
  static void run(List<String> frameworks) {
    for (String framework : frameworks) {
      try {
        if (framework.equals("mockito")) {
          mock();
        } else if (framework.equals("evosuite")) {
          EvoSuiteWarmUp.run();
        } else {
          runSample(framework);
        }
      } catch (IOException
          | ReflectiveOperationException
          | RuntimeException
          | LinkageError unusable) {
        continue;
      }
    }
  }

  private static void runSample(String junit) throws IOException, ReflectiveOperationException {
    String sample = "tiltyard.fast." + (junit.equals("5") ? "JupiterSample" : "VintageSample");
    List<String> lines = new ArrayList<>();
    for (Method method : Class.forName(sample).getDeclaredMethods()) {
      if (method.getName().startsWith("test")) {
        String types = method.getParameterCount() == 0 ? "()" : "(java.lang.String)";
        String test = sample + "#" + method.getName() + (junit.equals("5") ? types : "");
        lines.add(sample + "\t" + junit + "\t" + test);
      }
    }
    StaticState state = new StaticState(Collections.singletonList(sample), true);
    try (Channel nowhere = Channel.toNowhere()) {
      for (int round = 0; round < ROUNDS; round++) {
        Execution.forWarmUp(nowhere).run(TestClass.parse(lines));
        state.hash();
      }
    }
  }

  /** Most of Mockito's work is done once for a class, so it is given many copies of one. */
  private static void mock() throws IOException, ReflectiveOperationException {
    Mocking.start();
    URL[] runner = {Mocking.class.getProtectionDomain().getCodeSource().getLocation()};
    for (int copy = 0; copy < MOCKED_CLASSES; copy++) {
      try (URLClassLoader loader = new URLClassLoader(runner, null)) {
        Class<?> type = loader.loadClass(Mocking.Mocked.class.getName());
        for (int round = 0; round < ROUNDS / 10; round++) {
          Mocking.use(type);
        }
      }
    }
  }
}
