package tiltyard.tools.baseline;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.TreeMap;
import java.util.TreeSet;

/** The collections and maps that tests fill in place. None iterates in hash order. */
final class Containers {
  private static final List<Class<?>> CLASSES =
      Arrays.<Class<?>>asList(
          ArrayList.class,
          LinkedHashSet.class,
          LinkedList.class,
          TreeSet.class,
          LinkedHashMap.class,
          TreeMap.class);

  private Containers() {}

  /** The class to use for a parameter of this type, or null. */
  static Class<?> implementing(Class<?> type) {
    for (Class<?> container : CLASSES) {
      if (type.isAssignableFrom(container)) {
        return container;
      }
    }
    return null;
  }

  static boolean canMake(Class<?> type) {
    return implementing(type) != null;
  }
}
