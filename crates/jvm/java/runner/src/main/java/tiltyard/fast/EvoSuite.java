package tiltyard.fast;

import java.lang.reflect.Method;
import org.junit.runner.Runner;
import org.junit.runners.ParentRunner;

/** What the fast engine knows of EvoSuite's runtime, which it reaches only by reflection. */
final class EvoSuite {
  private static final String RUNTIME = "org.evosuite.runtime.";

  private EvoSuite() {}

  static boolean isRunner(Runner runner) {
    return runner.getClass().getName().equals(RUNTIME + "EvoRunner");
  }

  /** The loader that EvoSuite made for a test class, or null if it works through an agent. */
  static ClassLoader loaderOf(Runner runner) {
    ClassLoader loader = ((ParentRunner<?>) runner).getTestClass().getJavaClass().getClassLoader();
    return loader.getClass().getName().equals(RUNTIME + "instrumentation.EvoClassLoader")
        ? loader
        : null;
  }

  /** The bytes that EvoSuite's loader would define for this class file. */
  static byte[] rewrite(ClassLoader loader, String name, byte[] bytes)
      throws ReflectiveOperationException {
    // The scaffolding numbers the jumps of each class that it loads from zero.
    Object counter =
        loader.loadClass(RUNTIME + "LoopCounter").getMethod("getInstance").invoke(null);
    counter.getClass().getMethod("reset").invoke(counter);
    Object rewriter = loader.getClass().getMethod("getInstrumentation").invoke(loader);
    for (Method method : rewriter.getClass().getMethods()) {
      if (method.getName().equals("transformBytes") && method.getParameterCount() == 4) {
        Object reader =
            method.getParameterTypes()[2].getConstructor(byte[].class).newInstance(bytes);
        return (byte[]) method.invoke(rewriter, loader, name.replace('.', '/'), reader, false);
      }
    }
    throw new NoSuchMethodException("transformBytes");
  }
}
