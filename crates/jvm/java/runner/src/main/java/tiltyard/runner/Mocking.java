package tiltyard.runner;

import java.util.function.Supplier;

/** Uses Mockito, by reflection since the version is the suite's. */
public final class Mocking {
  private Mocking() {}

  /**
   * Makes a first mock. That takes about a second, in which Mockito 5 attaches its agent. Left to
   * the tests, it would decide by chance whether the first of them keeps a time limit of its own.
   */
  public static void start() {
    try {
      use(Mocked.class);
    } catch (ReflectiveOperationException | RuntimeException | LinkageError unusable) {
      // The tests that need it will show why.
    }
  }

  /** Has Mockito rewrite or extend a class, which it does only once for all its mocks. */
  public static void prepare(String name) {
    try {
      Class.forName("org.mockito.Mockito")
          .getMethod("mock", Class.class)
          .invoke(null, Class.forName(name));
    } catch (ReflectiveOperationException | RuntimeException | LinkageError unusable) {
      // The tests that need it will show why.
    }
  }

  /** Mocks, stubs and verifies a class that implements {@link Supplier}. */
  public static void use(Class<?> type) throws ReflectiveOperationException {
    Class<?> mockito = Class.forName("org.mockito.Mockito");
    Class<?> stubbing = Class.forName("org.mockito.stubbing.OngoingStubbing");
    Supplier<?> mock = (Supplier<?>) mockito.getMethod("mock", Class.class).invoke(null, type);
    Object call = mockito.getMethod("when", Object.class).invoke(null, mock.get());
    stubbing.getMethod("thenReturn", Object.class).invoke(call, "stubbed");
    mock.get();
    ((Supplier<?>) mockito.getMethod("verify", Object.class).invoke(null, mock)).get();
  }

  /** For Mockito to rewrite or extend. */
  public static class Mocked implements Supplier<String> {
    private final StringBuilder text = new StringBuilder();

    @Override
    public String get() {
      return text.toString();
    }

    /** Gives Mockito arguments, a loop and a primitive result to deal with. */
    public int add(int times, String... parts) {
      for (int i = 0; i < times; i++) {
        text.append(String.join(",", parts));
      }
      return text.length();
    }
  }
}
