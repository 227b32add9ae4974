package tiltyard.tools.baseline;

import java.io.StringWriter;
import java.lang.reflect.Array;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import tiltyard.tools.baseline.Outcome.Kind;

/** Turns what a call returned or threw into an {@link Outcome}. Runs in the {@link Worker}. */
final class Inspector {
  /** These keep tests readable, and far from the class file's limits on strings and methods. */
  private static final int LONGEST_TEXT = 400;

  private static final int LONGEST_ARRAY = 32;
  private static final Pattern IDENTITY_HASH = Pattern.compile("@[0-9a-f]{4,8}");
  private static final List<Class<?>> TEXTUAL =
      Arrays.<Class<?>>asList(
          StringBuilder.class,
          StringBuffer.class,
          StringWriter.class,
          BigInteger.class,
          BigDecimal.class);

  private Inspector() {}

  static boolean isTextual(Class<?> type) {
    return TEXTUAL.contains(type);
  }

  static Outcome returned(Object value) {
    if (value == null) {
      return new Outcome(Kind.NULL, null);
    }
    Class<?> type = value.getClass();
    if (value instanceof String) {
      String text = (String) value;
      return text(Kind.VALUE, text, new Outcome(Kind.STRING_LENGTH, text.length()));
    }
    if (Values.isScalar(type)) {
      return new Outcome(Kind.VALUE, value);
    }
    if (type.isArray()) {
      return array(value);
    }
    if (value instanceof Enum) {
      Enum<?> constant = (Enum<?>) value;
      return new Outcome(Kind.CONSTANT, constant.getDeclaringClass().getName(), constant.name());
    }
    if (type.getClassLoader() instanceof SubjectLoader) {
      // Classes that are made at run time have another name each time.
      boolean named = !type.isSynthetic() && !Proxy.isProxyClass(type);
      return new Outcome(Kind.OBJECT, named ? type.getName() : "", null);
    }
    Outcome object = new Outcome(Kind.OBJECT, null);
    try {
      if (value instanceof Collection) {
        Collection<?> items = (Collection<?>) value;
        Outcome size = new Outcome(Kind.COLLECTION_SIZE, items.size());
        return isPlainList(items) ? text(Kind.TEXT, items.toString(), size) : size;
      }
      if (value instanceof Map) {
        return new Outcome(Kind.MAP_SIZE, ((Map<?, ?>) value).size());
      }
    } catch (RuntimeException e) {
      // A view of something that has changed since.
      return object;
    }
    return isTextual(type) ? text(Kind.TEXT, value.toString(), object) : object;
  }

  static Outcome thrown(Throwable thrown) {
    if (thrown instanceof OutOfMemoryError) {
      return new Outcome(Kind.COSTLY, null);
    }
    if (!(thrown instanceof Exception)) {
      return new Outcome(Kind.REJECTED, null);
    }
    String place = "";
    for (StackTraceElement frame : thrown.getStackTrace()) {
      String name = frame.getClassName();
      if (!name.startsWith("java.") && !name.startsWith("jdk.") && !name.startsWith("sun.")) {
        place = name + ":" + frame.getLineNumber();
        break;
      }
    }
    return new Outcome(Kind.THROWN, thrown.getClass().getName(), place);
  }

  private static Outcome array(Object array) {
    Outcome length = new Outcome(Kind.ARRAY_LENGTH, Array.getLength(array));
    if (!Values.isPlainArray(array.getClass()) || Array.getLength(array) > LONGEST_ARRAY) {
      return length;
    }
    if (array instanceof String[]) {
      Outcome whole = text(Kind.VALUE, Arrays.toString((String[]) array), length);
      if (whole.kind != Kind.VALUE) {
        return whole;
      }
    }
    return new Outcome(Kind.VALUE, array);
  }

  private static boolean isPlainList(Collection<?> items) {
    if (!(items instanceof List) || items.size() > LONGEST_ARRAY) {
      return false;
    }
    for (Object item : items) {
      if (item != null && !Values.isScalar(item.getClass())) {
        return false;
      }
    }
    return true;
  }

  private static Outcome text(Kind kind, String text, Outcome ifLong) {
    if (text.indexOf('@') >= 0 && IDENTITY_HASH.matcher(text).find()) {
      return new Outcome(Kind.OPAQUE, null);
    }
    return text.length() > LONGEST_TEXT ? ifLong : new Outcome(kind, text);
  }
}
