package tiltyard.tools.baseline;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;

/** Plain values, which can cross between JVMs: null, scalars, and arrays of scalars. */
final class Values {
  /** The scalars: strings and the primitives, in their boxes. */
  static final List<Class<?>> BOXES =
      Arrays.<Class<?>>asList(
          String.class,
          Boolean.class,
          Character.class,
          Byte.class,
          Short.class,
          Integer.class,
          Long.class,
          Float.class,
          Double.class);

  private static final List<Class<?>> BARE =
      Arrays.<Class<?>>asList(
          String.class,
          boolean.class,
          char.class,
          byte.class,
          short.class,
          int.class,
          long.class,
          float.class,
          double.class);

  /** One letter for each scalar, in the order of the lists. */
  private static final String TAGS = "TZCBSIJFD";

  private Values() {}

  static boolean isScalar(Class<?> type) {
    return BOXES.contains(type) || BARE.contains(type);
  }

  static boolean isPlainArray(Class<?> type) {
    return BARE.contains(type.getComponentType());
  }

  /** Whether some scalar fits a parameter of this type. */
  static boolean canStandFor(Class<?> type) {
    return type.isPrimitive() || BOXES.stream().anyMatch(type::isAssignableFrom);
  }

  static Class<?> box(Class<?> type) {
    return type.isPrimitive() ? BOXES.get(BARE.indexOf(type)) : type;
  }

  /** The primitive of that name, or null. */
  static Class<?> primitive(String name) {
    for (Class<?> type : BARE) {
      if (type.isPrimitive() && type.getName().equals(name)) {
        return type;
      }
    }
    return null;
  }

  static void write(DataOutput out, Object value) throws IOException {
    if (value == null) {
      out.writeByte('0');
    } else if (value.getClass().isArray()) {
      out.writeByte('[');
      out.writeByte(BARE.indexOf(value.getClass().getComponentType()));
      out.writeInt(Array.getLength(value));
      for (int i = 0; i < Array.getLength(value); i++) {
        write(out, Array.get(value, i));
      }
    } else {
      out.writeByte(TAGS.charAt(BOXES.indexOf(value.getClass())));
      if (value instanceof String) {
        out.writeUTF((String) value);
      } else if (value instanceof Boolean) {
        out.writeBoolean((Boolean) value);
      } else if (value instanceof Character) {
        out.writeChar((Character) value);
      } else if (value instanceof Float || value instanceof Double) {
        out.writeDouble(((Number) value).doubleValue());
      } else {
        out.writeLong(((Number) value).longValue());
      }
    }
  }

  static Object read(DataInput in) throws IOException {
    byte tag = in.readByte();
    switch (tag) {
      case '0':
        return null;
      case '[':
        Object array = Array.newInstance(BARE.get(in.readByte()), in.readInt());
        for (int i = 0; i < Array.getLength(array); i++) {
          Array.set(array, i, read(in));
        }
        return array;
      case 'T':
        return in.readUTF();
      case 'Z':
        return in.readBoolean();
      case 'C':
        return in.readChar();
      case 'B':
        return (byte) in.readLong();
      case 'S':
        return (short) in.readLong();
      case 'I':
        return (int) in.readLong();
      case 'J':
        return in.readLong();
      case 'F':
        return (float) in.readDouble();
      case 'D':
        return in.readDouble();
      default:
        throw new IOException("unknown value tag " + tag);
    }
  }
}
