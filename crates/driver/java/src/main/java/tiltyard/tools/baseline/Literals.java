package tiltyard.tools.baseline;

import java.lang.reflect.Array;
import java.util.StringJoiner;

/** Spells plain {@link Values} as Java source, in ASCII. */
final class Literals {
  private static final String ESCAPED = "\b\t\n\f\r\\";
  private static final String ESCAPES = "btnfr\\";

  private final TypeNames names;

  Literals(TypeNames names) {
    this.names = names;
  }

  /** An expression of the value's own type; for a box, of the primitive type. */
  String bare(Object value) {
    if (value instanceof String) {
      return quoted((String) value, '"');
    } else if (value instanceof Character) {
      return quoted(value.toString(), '\'');
    } else if (value instanceof Byte) {
      return "(byte) " + value;
    } else if (value instanceof Short) {
      return "(short) " + value;
    } else if (value instanceof Long) {
      return value + "L";
    } else if (value instanceof Float || value instanceof Double) {
      return real((Number) value);
    } else if (value != null && value.getClass().isArray()) {
      StringJoiner elements = new StringJoiner(", ", " {", "}");
      for (int i = 0; i < Array.getLength(value); i++) {
        elements.add(bare(Array.get(value, i)));
      }
      return "new " + names.of(value.getClass()) + elements;
    }
    return String.valueOf(value);
  }

  /** An expression of a reference type, so that no overload is chosen by unboxing. */
  String boxed(Object value) {
    if (value == null || value instanceof String || value.getClass().isArray()) {
      return bare(value);
    }
    return names.of(value.getClass()) + ".valueOf(" + bare(value) + ")";
  }

  private String real(Number number) {
    double value = number.doubleValue();
    if (Double.isFinite(value)) {
      return number + (number instanceof Float ? "f" : "");
    }
    String infinity = value > 0 ? ".POSITIVE_INFINITY" : ".NEGATIVE_INFINITY";
    return names.of(number.getClass()) + (Double.isNaN(value) ? ".NaN" : infinity);
  }

  private static String quoted(String text, char quote) {
    StringBuilder source = new StringBuilder().append(quote);
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      int escape = ESCAPED.indexOf(c);
      if (c == '\\' && i > 0 && !isPrintable(text.charAt(i - 1))) {
        // Some versions of javac misread a doubled backslash after a Unicode escape.
        source.append("\\134");
      } else if (c == quote || escape >= 0) {
        source.append('\\').append(c == quote ? quote : ESCAPES.charAt(escape));
      } else if (isPrintable(c)) {
        source.append(c);
      } else {
        source.append("\\u").append(Integer.toHexString(0x10000 | c), 1, 5);
      }
    }
    return source.append(quote).toString();
  }

  private static boolean isPrintable(char c) {
    return c >= ' ' && c <= '~';
  }
}
