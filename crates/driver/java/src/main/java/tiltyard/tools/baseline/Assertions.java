package tiltyard.tools.baseline;

import java.util.Collection;
import java.util.Map;

/** Spells the JUnit 4.12 assertion that an expression gives a recorded outcome. */
final class Assertions {
  private final TypeNames names;
  private final Literals literals;

  Assertions(TypeNames names) {
    this.names = names;
    literals = new Literals(names);
  }

  /** The statement, for an expression {@code actual} of the static type {@code type}. */
  String of(Outcome outcome, String actual, Class<?> type) {
    Object value = outcome.value;
    switch (outcome.kind) {
      case NULL:
        return "assertNull(" + actual + ");";
      case VALUE:
        return ofValue(value, actual, type);
      case TEXT:
        return same(value, actual + ".toString()");
      case CONSTANT:
        return same(value, as(Enum.class, actual, type) + ".name()");
      case STRING_LENGTH:
        return same(value, as(String.class, actual, type) + ".length()");
      case COLLECTION_SIZE:
        return same(value, as(Collection.class, actual, type) + ".size()");
      case MAP_SIZE:
        return same(value, as(Map.class, actual, type) + ".size()");
      case ARRAY_LENGTH:
        return type.isArray()
            ? same(value, actual + ".length")
            : same(value, names.of("java.lang.reflect.Array") + ".getLength(" + actual + ")");
      default:
        return "assertNotNull(" + actual + ");";
    }
  }

  private String ofValue(Object value, String actual, Class<?> type) {
    Class<?> kind = value.getClass();
    if (type == boolean.class) {
      return ((Boolean) value ? "assertTrue(" : "assertFalse(") + actual + ");";
    } else if (type.isPrimitive()) {
      return same(value, actual + delta(type));
    } else if (kind.isArray()) {
      return ("assertArrayEquals(" + literals.bare(value) + ", ")
          + (as(kind, actual, type) + delta(kind.getComponentType()) + ");");
    }
    return "assertEquals(" + literals.boxed(value) + ", " + actual + ");";
  }

  /** The last digits of {@code Math}'s functions may change when the JIT compiles their caller. */
  private static String delta(Class<?> type) {
    return type == double.class ? ", 1e-9" : type == float.class ? ", 1e-6f" : "";
  }

  private String same(Object expected, String actual) {
    return "assertEquals(" + literals.bare(expected) + ", " + actual + ");";
  }

  private String as(Class<?> wanted, String actual, Class<?> type) {
    return wanted.isAssignableFrom(type) ? actual : "((" + names.of(wanted) + ") " + actual + ")";
  }
}
