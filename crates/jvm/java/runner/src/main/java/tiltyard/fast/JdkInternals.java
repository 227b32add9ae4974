package tiltyard.fast;

import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import tiltyard.runner.Agent;

/** Reflection on the JDK's internals, which stay closed to the tests. */
public final class JdkInternals {
  /** {@link #makeAccessible} in a loader of its own, whose module the JDK is opened to. */
  private static Method opener;

  private JdkInternals() {}

  static void prepare() throws IOException, ReflectiveOperationException {
    URL[] runner = {JdkInternals.class.getProtectionDomain().getCodeSource().getLocation()};
    try (URLClassLoader apart = new URLClassLoader(runner, null)) {
      Class<?> copy = apart.loadClass(JdkInternals.class.getName());
      opener = copy.getMethod("makeAccessible", AccessibleObject.class);
    }
  }

  /** Only for {@link #open}. */
  public static void makeAccessible(AccessibleObject member) {
    member.setAccessible(true);
  }

  static <T extends AccessibleObject & Member> T open(T member)
      throws ReflectiveOperationException {
    Class<?> type = member.getDeclaringClass();
    if (type.getClassLoader() == null && hasModules()) {
      Method moduleOf = Class.class.getMethod("getModule");
      Set<?> ours = Collections.singleton(moduleOf.invoke(opener.getDeclaringClass()));
      Map<?, ?> opens = Collections.singletonMap(type.getPackage().getName(), ours);
      Set<?> noSet = Collections.emptySet();
      Map<?, ?> noMap = Collections.emptyMap();
      Class<?> module = moduleOf.getReturnType();
      Instrumentation.class
          .getMethod(
              "redefineModule", module, Set.class, Map.class, Map.class, Set.class, Map.class)
          .invoke(
              Agent.instrumentation(), moduleOf.invoke(type), noSet, noMap, opens, noSet, noMap);
    }
    opener.invoke(null, member);
    return member;
  }

  /** The JDK's own instance of {@code Unsafe}. */
  static Object unsafe() throws ReflectiveOperationException {
    Class<?> type = Class.forName(hasModules() ? "jdk.internal.misc.Unsafe" : "sun.misc.Unsafe");
    Field instance = type.getDeclaredField("theUnsafe");
    return open(instance).get(null);
  }

  private static boolean hasModules() {
    return !System.getProperty("java.specification.version").startsWith("1.");
  }

  /** The calling thread's value, or null. Unlike {@code get}, it makes no initial value. */
  static Object valueIfSet(ThreadLocal<?> local) throws ReflectiveOperationException {
    Object map = open(Thread.class.getDeclaredField("threadLocals")).get(Thread.currentThread());
    if (map == null) {
      return null;
    }
    Object entry =
        open(map.getClass().getDeclaredMethod("getEntry", ThreadLocal.class)).invoke(map, local);
    return entry == null ? null : open(entry.getClass().getDeclaredField("value")).get(entry);
  }
}
