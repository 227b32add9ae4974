package tiltyard.tools.baseline;

import java.io.IOException;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The literals in the sources of the tests that the baseline starts from. */
final class GivenLiterals {
  /** Comments and names are matched so that nothing in them passes for a literal. */
  private static final Pattern TOKEN =
      Pattern.compile(
          "//[^\\n]*+|/\\*(?:[^*]++|\\*(?!/))*+|\\p{javaJavaIdentifierStart}[\\w$]*+"
              + "|(?<quote>[\"'])(?<text>(?:(?!\\k<quote>)[^\\\\\\n]|\\\\.)*+)\\k<quote>?"
              + "|(?<number>-?\\.?\\d(?:[eE][+-]|[\\w.])*+)");

  private static final Pattern ESCAPE =
      Pattern.compile("\\\\(?:u+(\\p{XDigit}{4})|([0-3][0-7]{2}|[0-7]{1,2})|(.))");

  /** A larger file is no test that somebody wrote for its values. */
  private static final long LARGEST_FILE = 4 << 20;

  private GivenLiterals() {}

  /** Those of the tests in {@code TILTYARD_GIVEN} that name the class, as far as time allows. */
  static List<Object> literals(Class<?> target, Deadline deadline) throws IOException {
    String folder = System.getenv("TILTYARD_GIVEN");
    if (folder == null || folder.isEmpty()) {
      return Collections.emptyList();
    }
    List<Path> files;
    try (Stream<Path> tree = Files.walk(Paths.get(folder))) {
      files = tree.filter(GivenLiterals::isSource).sorted().collect(Collectors.toList());
    }
    String name = target.getName().replaceAll(".*[.$](?=.)", "");
    Set<Object> found = new LinkedHashSet<>();
    for (int i = 0; i < files.size() && !deadline.passed(); i++) {
      String source = new String(Files.readAllBytes(files.get(i)), StandardCharsets.UTF_8);
      if (source.contains(name)) {
        found.addAll(literals(source));
      }
    }
    System.err.println("baseline: " + found.size() + " values from the given tests");
    return new ArrayList<>(found);
  }

  /** Strings and characters as {@code String}, numbers as {@code Long} or {@code Double}. */
  static List<Object> literals(String source) {
    List<Object> found = new ArrayList<>();
    for (Matcher token = TOKEN.matcher(source); token.find(); ) {
      if (token.group("text") != null) {
        found.add(unescape(token.group("text")));
      } else if (token.group("number") != null) {
        try {
          found.add(number(token.group("number").replace("_", "")));
        } catch (NumberFormatException e) {
          // The source need not compile.
        }
      }
    }
    return found;
  }

  private static boolean isSource(Path file) {
    return file.toString().endsWith(".java")
        && Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)
        && file.toFile().length() <= LARGEST_FILE;
  }

  private static Number number(String literal) {
    String digits = literal.replaceAll("^-|[lL]$", "");
    int radix = digits.matches("0[xX].*") ? 16 : digits.matches("0[bB].*") ? 2 : 10;
    if (radix == 10 && !digits.matches("\\d+")) {
      return Double.valueOf(literal);
    }
    BigInteger whole =
        radix == 10
            ? new BigInteger(digits, digits.startsWith("0") ? 8 : 10)
            : new BigInteger(digits.substring(2), radix);
    // Without its L, 0xffffffff is -1.
    long value = literal.matches(".*[lL]") || radix == 10 ? whole.longValue() : whole.intValue();
    return literal.startsWith("-") ? -value : value;
  }

  private static String unescape(String text) {
    StringBuffer plain = new StringBuffer();
    Matcher escape = ESCAPE.matcher(text);
    while (escape.find()) {
      escape.appendReplacement(plain, "");
      if (escape.group(1) != null) {
        plain.append((char) Integer.parseInt(escape.group(1), 16));
      } else if (escape.group(2) != null) {
        plain.append((char) Integer.parseInt(escape.group(2), 8));
      } else {
        int known = "btnfrs".indexOf(escape.group(3));
        plain.append(known < 0 ? escape.group(3) : "\b\t\n\f\r ".substring(known, known + 1));
      }
    }
    return escape.appendTail(plain).toString();
  }
}
