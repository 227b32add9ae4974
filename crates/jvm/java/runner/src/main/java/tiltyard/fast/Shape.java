package tiltyard.fast;

import java.lang.ref.Reference;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** How to read the state of an object, or the static state of a class. */
final class Shape {
  /** Immutable, whatever caches they fill, so they are compared with {@code equals}. */
  private static final Set<Class<?>> VALUES =
      new HashSet<>(
          Arrays.asList(
              String.class,
              Boolean.class,
              Character.class,
              Byte.class,
              Short.class,
              Integer.class,
              Long.class,
              Float.class,
              Double.class,
              BigInteger.class,
              BigDecimal.class,
              Locale.class));

  /** The views that the JDK's maps make on first use. */
  private static final Set<String> VIEWS =
      new HashSet<>(
          Arrays.asList("keySet", "values", "entrySet", "navigableKeySet", "descendingMap"));

  private final Map<Class<?>, Field[]> instanceFields = new HashMap<>();

  /** Whether two references are the same as far as their holder's state goes. */
  static boolean same(Object a, Object b) {
    return a == b || a != null && VALUES.contains(a.getClass()) && a.equals(b);
  }

  /** Whether an object has no state of the suite's: a value, or part of the JVM's machinery. */
  static boolean isLeaf(Object value) {
    if (value == null || VALUES.contains(value.getClass())) {
      return true;
    }
    boolean ofTheJdk = value.getClass().getClassLoader() == null;
    return value == System.out
        || value == System.err
        || value instanceof ClassLoader
        || ofTheJdk
            && (value instanceof Type
                || value instanceof Member
                || value instanceof Charset
                || value instanceof Enum
                || value.getClass().getName().equals("java.util.logging.Logger"));
  }

  /** The static fields of a class. */
  static Field[] staticFields(Class<?> type) throws Unsure {
    return fields(type, true).toArray(new Field[0]);
  }

  /** The fields of an object, or null if {@link #read} needs none. */
  Field[] fieldsOf(Object owner) throws Unsure {
    if (owner instanceof Thread) {
      throw new Unsure("a thread is static state");
    }
    if (owner.getClass().isArray() || owner instanceof Reference) {
      return null;
    }
    Field[] known = instanceFields.get(owner.getClass());
    if (known == null) {
      List<Field> all = new ArrayList<>();
      // A ThreadLocal's own field is only its place in the threads' tables.
      for (Class<?> type = owner.getClass();
          type != null && type != ThreadLocal.class;
          type = type.getSuperclass()) {
        all.addAll(fields(type, false));
      }
      known = all.toArray(new Field[0]);
      instanceFields.put(owner.getClass(), known);
    }
    return known;
  }

  /** What an object holds now, as an array; an array is its own. */
  static Object read(Object owner, Field[] fields) throws Unsure {
    if (fields == null) {
      return owner instanceof Reference ? new Object[] {((Reference<?>) owner).get()} : owner;
    }
    boolean local = owner instanceof ThreadLocal;
    Object[] values = new Object[fields.length + (local ? 1 : 0)];
    try {
      if (local) {
        values[fields.length] = Locals.valueOf((ThreadLocal<?>) owner);
      }
      for (int i = 0; i < fields.length; i++) {
        values[i] = fields[i].get(owner);
      }
    } catch (ReflectiveOperationException closed) {
      throw new Unsure("static state cannot be read: " + closed.getMessage());
    }
    return values;
  }

  private static List<Field> fields(Class<?> type, boolean statics) throws Unsure {
    List<Field> fields = new ArrayList<>();
    boolean jdkMap = type.getName().startsWith("java.util.") && Map.class.isAssignableFrom(type);
    try {
      for (Field field : type.getDeclaredFields()) {
        if (Modifier.isStatic(field.getModifiers()) == statics && !(jdkMap && isView(field))) {
          open(field);
          fields.add(field);
        }
      }
    } catch (ReflectiveOperationException | RuntimeException | LinkageError closed) {
      throw new Unsure("the state of " + type.getName() + " cannot be read");
    }
    return fields;
  }

  private static boolean isView(Field field) {
    return VIEWS.contains(field.getName()) && !field.getType().isArray();
  }

  static <T extends AccessibleObject & Member> T open(T field) throws ReflectiveOperationException {
    try {
      field.setAccessible(true);
    } catch (RuntimeException inAClosedModule) {
      Agent.open(field.getDeclaringClass());
      field.setAccessible(true);
    }
    return field;
  }
}
