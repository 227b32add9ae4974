package tiltyard.services;

import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The methods of the JDK and of JUnit that are known to change nothing but the objects that they
 * are given, to hand out no shared object that can be changed, and to use no clock or generator.
 * Whatever is missing here only keeps tests and repeats from being skipped.
 */
final class SafeCalls {
  private static final Pattern CLASSES =
      Pattern.compile(
          String.join(
              "|",
              "java/lang/(Object|String|StringBuilder|StringBuffer|CharSequence|Appendable|Enum)",
              "java/lang/(Boolean|Character|Byte|Short|Integer|Long|Float|Double|Number|Void)",
              "java/lang/(Math|StrictMath|Comparable|Iterable|Runnable|Record|reflect/Array)",
              "java/(lang|util|io)/(Throwable|\\w*Exception|\\w*Error)",
              "java/util/(Array|Linked|Abstract)?(List|Collection|Queue|Deque)",
              "java/util/(Hash|LinkedHash|Tree|Sorted|Navigable|Enum|Abstract)?(Map|Set)(\\$\\w+)?",
              "java/util/(Arrays|Collections|Objects|Optional\\w*|Iterator|ListIterator|Comparator)",
              "java/util/(Vector|Stack|Hashtable|Enumeration|BitSet|PriorityQueue|Locale)",
              "java/util/(StringJoiner|StringTokenizer|function/\\w+|regex/\\w+)",
              "java/util/concurrent/(ConcurrentMap|ConcurrentHashMap|atomic/Atomic(Integer|Long))",
              "java/math/\\w+",
              "java/nio/(ByteBuffer|CharBuffer|charset/Charset|charset/StandardCharsets)",
              "java/io/(String|CharArray|Buffered)?(Reader|Writer)",
              "java/io/(ByteArray)?(Input|Output)Stream",
              "org/junit/(Assert|rules/ExpectedException)",
              "org/evosuite/runtime/EvoAssertions",
              "org/jacoco/tiltyard/\\w+",
              "\\[.*"));

  /** The exceptions among the methods of {@link #CLASSES}. */
  private static final Set<String> UNSAFE_METHODS =
      set("intern", "printStackTrace", "setDefault", "random", "shuffle", "probablePrime");

  /** Single safe methods of other classes. */
  private static final Set<String> SAFE_METHODS =
      set(
          "java/lang/System.arraycopy",
          "java/lang/System.lineSeparator",
          "java/lang/System.getProperty",
          "java/lang/Class.getName",
          "java/lang/Class.getSimpleName",
          "java/lang/Class.getComponentType",
          "java/lang/Class.isArray",
          "java/lang/Class.isInstance",
          "java/lang/Class.isAssignableFrom",
          "java/lang/Class.cast",
          "java/lang/Class.desiredAssertionStatus",
          "java/lang/invoke/LambdaMetafactory.metafactory",
          "java/lang/invoke/StringConcatFactory.makeConcatWithConstants");

  /** More classes, which have effects but have the same ones in every run. Files are restored. */
  private static final Pattern REPEATABLE_CLASSES =
      Pattern.compile(
          String.join(
              "|",
              "java/(io|text|nio/charset|util/stream)/[\\w$]+",
              "java/lang/(Class|AutoCloseable|Readable)",
              "java/util/(Properties|Formatter|Scanner|Spliterators?)",
              "org/junit/jupiter/(api/(Assertions|Assumptions|function/\\w+)|params/provider/Arguments)",
              "org/(hamcrest|assertj|mockito)/.*"));

  /** The methods of any of these classes that bring in a clock, a thread or a generator. */
  private static final Pattern CHANCE =
      Pattern.compile(
          ".*([tT]imeout|[rR]andom|[pP]arallel|Temp|Modified|Space|Within|InThe|Today).*|after|shuffle|probablePrime");

  private SafeCalls() {}

  /** Whether a method does the same whenever it is called in the same state. */
  static boolean isRepeatable(String owner, String method) {
    boolean isListed =
        has(owner, method)
            || REPEATABLE_CLASSES.matcher(owner).matches()
            || owner.equals("java/lang/System") && method.matches("set(Out|Err|In)");
    return isListed && !CHANCE.matcher(method).matches();
  }

  /** Whether a method may be called, or a static field read. */
  static boolean has(String owner, String member) {
    return CLASSES.matcher(owner).matches()
        ? !UNSAFE_METHODS.contains(member)
        : SAFE_METHODS.contains(owner + "." + member);
  }

  private static Set<String> set(String... names) {
    return new HashSet<>(Arrays.asList(names));
  }
}
