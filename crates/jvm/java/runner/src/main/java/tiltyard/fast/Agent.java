package tiltyard.fast;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.Collections;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;

/** The JVM's own account of which loader defined which class. */
public final class Agent implements ClassFileTransformer {
  private static final Queue<Definition> DEFINED = new ConcurrentLinkedQueue<>();
  private static Instrumentation instrumentation;

  /** Whether a class may use collections whose order the JDK draws once in each JVM. */
  static volatile boolean salted;

  /** A class that some loader has defined. */
  static final class Definition {
    final ClassLoader loader;
    final String name;
    final boolean hasState;

    Definition(ClassLoader loader, String name, boolean hasState) {
      this.loader = loader;
      this.name = name;
      this.hasState = hasState;
    }
  }

  /** Called by the JVM. */
  public static void premain(String args, Instrumentation given) {
    instrumentation = given;
    // Whatever the transformer needs must be loaded before it sees its first class.
    new Definition(null, "", ClassFile.hasState(new byte[0]));
    salted = SuiteLoader.class.isInstance(given) || ClassFile.maySaltCollections(new byte[0]);
    given.addTransformer(new Agent());
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
    if (loader != null && name != null && redefined == null) {
      salted |= loader instanceof SuiteLoader && ClassFile.maySaltCollections(bytes);
      DEFINED.add(new Definition(loader, name.replace('/', '.'), ClassFile.hasState(bytes)));
    }
    return null;
  }

  /** The oldest definition that has not been asked for, or null. */
  static Definition next() {
    return DEFINED.poll();
  }

  /** Opens a JDK class to our reflection. Tests are in other loaders, so not to theirs. */
  static void open(Class<?> type) throws ReflectiveOperationException {
    Class<?> module = Class.forName("java.lang.Module");
    Object ours = Class.class.getMethod("getModule").invoke(Agent.class);
    Object theirs = Class.class.getMethod("getModule").invoke(type);
    Object opens =
        Collections.singletonMap(type.getPackage().getName(), Collections.singleton(ours));
    Set<?> noSet = Collections.emptySet();
    Map<?, ?> noMap = Collections.emptyMap();
    Instrumentation.class
        .getMethod("redefineModule", module, Set.class, Map.class, Map.class, Set.class, Map.class)
        .invoke(instrumentation, theirs, noSet, noMap, opens, noSet, noMap);
  }
}
