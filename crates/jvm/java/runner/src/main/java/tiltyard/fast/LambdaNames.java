package tiltyard.fast;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;

/**
 * Names a lambda by the code that it calls. Its class's own name only has a number, which two
 * processes may give to different lambdas.
 */
final class LambdaNames {
  private final Map<Class<?>, String> known = new HashMap<>();

  String of(Class<?> type) throws ReflectiveOperationException {
    String name = known.get(type);
    if (name == null) {
      name = textConstants(type);
      known.put(type, name);
    }
    return name;
  }

  private static String textConstants(Class<?> type) throws ReflectiveOperationException {
    Object pool = JdkInternals.open(Class.class.getDeclaredMethod("getConstantPool")).invoke(type);
    int size = (Integer) JdkInternals.open(pool.getClass().getMethod("getSize")).invoke(pool);
    Method textAt = JdkInternals.open(pool.getClass().getMethod("getUTF8At", int.class));
    StringBuilder all = new StringBuilder();
    for (int i = 1; i < size; i++) {
      try {
        String text = (String) textAt.invoke(pool, i);
        all.append(text.contains("$$Lambda") ? "" : text).append(' ');
      } catch (InvocationTargetException noText) {
        // The pool has no other way to tell an entry's kind on Java 8.
      }
    }
    return all.toString();
  }
}
