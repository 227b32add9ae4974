package tiltyard.fast;

import java.io.IOException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import tiltyard.runner.Channel;
import tiltyard.runner.Execution;
import tiltyard.runner.Patience;
import tiltyard.runner.TestClass;

/** Uses the frameworks on tests of our own, until the JIT has compiled what every test needs. */
final class WarmUp {
  private static final int ROUNDS = Integer.getInteger("rounds", 25);

  private WarmUp() {}

  /** A framework that does not work here stays cold, and the suite's tests will show why. */
  static void run(List<String> frameworks) {
    for (String framework : frameworks) {
      try {
        if (framework.equals("mockito")) {
          mock();
        } else {
          runSample(framework);
        }
      } catch (IOException | ReflectiveOperationException | RuntimeException | LinkageError cold) {
        continue;
      }
    }
  }

  private static void runSample(String junit) throws IOException, ReflectiveOperationException {
    String sample =
        junit.equals("5") ? "tiltyard.fast.JupiterSample" : "tiltyard.fast.VintageSample";
    List<String> lines = new ArrayList<>();
    for (Method method : Class.forName(sample).getDeclaredMethods()) {
      if (method.getName().startsWith("test")) {
        lines.add(sample + "\t" + method.getName() + "\t" + junit);
      }
    }
    try (Channel nowhere = Channel.toNowhere()) {
      for (int round = 0; round < ROUNDS; round++) {
        new Execution(nowhere, new Patience(100)).run(TestClass.parse(lines));
      }
    }
  }

  /** By reflection, since the version is the suite's. From version 5 this attaches its agent. */
  private static void mock() throws ReflectiveOperationException {
    Class<?> mockito = Class.forName("org.mockito.Mockito");
    Class<?> stubbing = Class.forName("org.mockito.stubbing.OngoingStubbing");
    for (Class<?> type : new Class<?>[] {Mocked.class, AlsoMocked.class, Source.class}) {
      for (int round = 0; round < ROUNDS; round++) {
        Source mock = (Source) mockito.getMethod("mock", Class.class).invoke(null, type);
        Object call = mockito.getMethod("when", Object.class).invoke(null, mock.get());
        stubbing.getMethod("thenReturn", Object.class).invoke(call, "stubbed");
        mock.get();
        ((Source) mockito.getMethod("verify", Object.class).invoke(null, mock)).get();
      }
    }
    mockito.getMethod("spy", Object.class).invoke(null, new Mocked());
  }

  /** For Mockito to implement. */
  public interface Source extends Supplier<String> {
    @Override
    String get();
  }

  /** For Mockito to rewrite or extend. */
  public static class Mocked implements Source {
    @Override
    public String get() {
      return "real";
    }
  }

  /** The same, with a superclass. */
  public static class AlsoMocked extends Mocked {
    @Override
    public String get() {
      return super.get().trim();
    }
  }
}
