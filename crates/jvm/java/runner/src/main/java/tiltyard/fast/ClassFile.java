package tiltyard.fast;

import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;

/**
 * Reads just enough of a class file to say whether the class has static state. Reflection would
 * load the types of its fields, and no bytecode library may be in the subject's JVM.
 */
final class ClassFile {
  private static final int JAVA_9 = 53;
  private static final String INITIALISER = "<clinit>";

  /** The size of a constant after its tag, by tag; a text's is its length field's. */
  private static final int[] SIZES = {
    0, 2, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2
  };

  private ClassFile() {}

  /**
   * Whether it has a static initialiser or a static field that can be assigned, or is unreadable.
   */
  static boolean hasState(byte[] bytes) {
    try {
      int at = 10;
      for (int constant = 1; constant < u2(bytes, 8); constant++) {
        int tag = bytes[at++];
        if (tag == 1) {
          if (namesInitialiser(bytes, at)) {
            return true;
          }
          at += u2(bytes, at);
        } else if (SIZES[tag] == 8) {
          constant++;
        }
        at += SIZES[tag];
      }
      at += 8 + 2 * u2(bytes, at + 6);
      int fields = u2(bytes, at);
      at += 2;
      for (; fields > 0; fields--) {
        if ((u2(bytes, at) & (Modifier.STATIC | Modifier.FINAL)) == Modifier.STATIC) {
          return true;
        }
        int attributes = u2(bytes, at + 6);
        for (at += 8; attributes > 0; attributes--) {
          at += 6 + (u2(bytes, at + 2) << 16 | u2(bytes, at + 4));
        }
      }
      return false;
    } catch (ArrayIndexOutOfBoundsException unreadable) {
      return true;
    }
  }

  /** Whether it names {@code Set.of}, {@code Map.of} or their kin, by their descriptors' ends. */
  static boolean maySaltCollections(byte[] bytes) {
    if (bytes.length > 8 && u2(bytes, 6) < JAVA_9) {
      return false;
    }
    String text = new String(bytes, StandardCharsets.ISO_8859_1);
    boolean factory =
        text.contains("\0\2of") || text.contains("\0\6copyOf") || text.contains("\0\tofEntries");
    return factory && (text.contains(")Ljava/util/Set;") || text.contains(")Ljava/util/Map;"))
        || text.contains("toUnmodifiableSet")
        || text.contains("toUnmodifiableMap");
  }

  private static boolean namesInitialiser(byte[] bytes, int at) {
    boolean same = u2(bytes, at) == INITIALISER.length();
    for (int i = 0; same && i < INITIALISER.length(); i++) {
      same = bytes[at + 2 + i] == INITIALISER.charAt(i);
    }
    return same;
  }

  private static int u2(byte[] bytes, int at) {
    return (bytes[at] & 0xff) << 8 | bytes[at + 1] & 0xff;
  }
}
