package tiltyard.fast;

import java.lang.reflect.Field;
import java.lang.reflect.Method;

/**
 * Reads a thread-local variable without giving it its initial value. Only this thread's values are
 * state: no other thread of the tests' may outlive its test.
 */
final class Locals {
  /** Stands for no value, which is not the same as null. It is a class so as to have no state. */
  private static final Object ABSENT = Locals.class;

  private static Method getMap;
  private static Method getEntry;
  private static Field value;

  private Locals() {}

  static Object valueOf(ThreadLocal<?> local) throws ReflectiveOperationException {
    if (value == null) {
      getMap = Shape.open(ThreadLocal.class.getDeclaredMethod("getMap", Thread.class));
      getEntry =
          Shape.open(getMap.getReturnType().getDeclaredMethod("getEntry", ThreadLocal.class));
      value = Shape.open(getEntry.getReturnType().getDeclaredField("value"));
    }
    Object map = getMap.invoke(local, Thread.currentThread());
    Object entry = map == null ? null : getEntry.invoke(map, local);
    return entry == null ? ABSENT : value.get(entry);
  }
}
