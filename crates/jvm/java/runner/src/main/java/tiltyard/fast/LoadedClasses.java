package tiltyard.fast;

import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import java.util.HashSet;
import java.util.List;
import java.util.Scanner;
import java.util.Set;
import tiltyard.runner.Agent;
import tiltyard.runner.Channel;

/** Which classes this JVM has loaded, and loading more of them ahead of need. */
public final class LoadedClasses {
  private static final int JAVA_9 = 53;
  private static final int MAJOR_VERSION_BYTE = 7;

  /** The classes that were loaded before any suite ran. */
  private static final Set<String> own = new HashSet<>();

  private LoadedClasses() {}

  static void noteOwn() {
    for (Class<?> type : Agent.instrumentation().getAllLoadedClasses()) {
      own.add(type.getName());
    }
  }

  /** Loads and verifies classes. None of their code runs, so tests cannot tell. */
  static void load(List<String> classes) {
    for (String name : classes) {
      try {
        // Asking for the constructors makes the JVM link the class.
        Class.forName(name, false, ClassLoader.getSystemClassLoader()).getDeclaredConstructors();
      } catch (ClassNotFoundException | LinkageError | SecurityException unloadable) {
        // It was generated, or the tests will meet the same error.
      }
    }
  }

  /**
   * Tells the harness of each class that the tests needed: its name, whether the JDK, the class
   * path or another loader has it, and whether it may use collections whose order each JVM draws
   * anew.
   */
  static void report(Channel channel) throws IOException {
    ClassLoader ours = ClassLoader.getSystemClassLoader();
    for (Class<?> type : Agent.instrumentation().getAllLoadedClasses()) {
      String name = type.getName();
      if (type.isArray()
          || name.contains("/")
          || name.startsWith("tiltyard.")
          || own.contains(name)) {
        continue;
      }
      ClassLoader loader = type.getClassLoader();
      boolean isOfTheJdk = loader == null || loader == ours.getParent();
      String origin = isOfTheJdk ? "jdk" : loader == ours ? "path" : "other";
      if (name.contains("$MockitoMock$")) {
        channel.send("mocked", mockedBy(type).getName());
      }
      channel.send("loaded", name, origin, !isOfTheJdk && mayUseRandomOrder(name));
    }
  }

  /** The class or interface that Mockito has made this subclass for. */
  private static Class<?> mockedBy(Class<?> mock) {
    return mock.getSuperclass() == Object.class ? mock.getInterfaces()[0] : mock.getSuperclass();
  }

  /** Notes from now on which classes an agent rewrites, as Mockito's does to mock them. */
  static void reportRewriting(Channel channel) {
    ClassFileTransformer noting =
        new ClassFileTransformer() {
          @Override
          public byte[] transform(
              ClassLoader loader,
              String name,
              Class<?> rewritten,
              ProtectionDomain domain,
              byte[] bytes) {
            if (rewritten != null) {
              channel.send("mocked", rewritten.getName());
            }
            return null;
          }
        };
    Agent.instrumentation().addTransformer(noting, true);
  }

  private static boolean returnsSetOrMap(String classFile, String lastParameter) {
    return classFile.contains(lastParameter + ")Ljava/util/Set;")
        || classFile.contains(lastParameter + ")Ljava/util/Map;");
  }

  /** Whether the class file seems to call {@code Set.of}, {@code Map.of} or a similar factory. */
  private static boolean mayUseRandomOrder(String name) throws IOException {
    try (InputStream in =
        ClassLoader.getSystemResourceAsStream(name.replace('.', '/') + ".class")) {
      if (in == null || in.skip(MAJOR_VERSION_BYTE) < MAJOR_VERSION_BYTE || in.read() < JAVA_9) {
        return false;
      }
      String text = new Scanner(in, "ISO-8859-1").useDelimiter("\\A").next();
      // The descriptors tell these factories from `Stream.of`, and from any getter of a map.
      return text.contains("\0\2of") && returnsSetOrMap(text, "Ljava/lang/Object;")
          || text.contains("\0\6copyOf")
              && (returnsSetOrMap(text, "(Ljava/util/Collection;")
                  || returnsSetOrMap(text, "(Ljava/util/Map;"))
          || text.contains("\0\tofEntries")
          || text.contains("toUnmodifiableSet")
          || text.contains("toUnmodifiableMap");
    }
  }
}
