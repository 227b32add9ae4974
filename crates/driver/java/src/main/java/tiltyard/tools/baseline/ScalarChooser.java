package tiltyard.tools.baseline;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.regex.Pattern;

/** Chooses scalars: general ones, the subject's constants and results, and given tests' values. */
final class ScalarChooser {
  private static final String[] STRINGS = {
    "",
    "",
    " ",
    "a",
    "ab",
    "abc",
    "A",
    "Hello",
    "hello world",
    "One two THREE",
    "a,b,c",
    "a.b",
    "a/b",
    "key=value",
    "0",
    "1",
    "-1",
    "42",
    "007",
    "1.5",
    "-2.5e3",
    "0x1F",
    "1/2",
    "true",
    "false",
    "null",
    "a\nb",
    "a\r\nb\n",
    "\t",
    "  padded  ",
    "'a'",
    "\"a\"",
    "(a)",
    "[1, 2]",
    "{\"a\": 1}",
    "<p>a</p>",
    "a\\b",
    "%s",
    "UTF-8",
    "2001-02-03",
    "caf\u00e9",
    "\ud83d\ude00",
    "The quick brown fox jumps over the lazy dog"
  };
  private static final String LETTERS = "abcdefghijklmnopqrstuvwxyzaeiou";
  private static final String SIGNS = "    \t\n\r\0\u00e9\u20ac019!\"#$%&'()*+,-./:;<=>?@[\\]^_{|}";
  private static final long[] ROUND = {16, 31, 32, 64, 100, 127, 128, 255, 256, 1000, -100};
  private static final long[] EXTREME = {
    Integer.MAX_VALUE, Integer.MIN_VALUE, Long.MAX_VALUE, Long.MIN_VALUE, 65_536, 1 << 30
  };
  private static final double[] FRACTIONS = {
    0.5, -0.5, 0.1, 1.5, 2.75, -0.0, 1e-9, Double.NaN, 1 / 0.0, -1 / 0.0, Double.MAX_VALUE
  };

  /** Anything that could be an absolute path, a way up, a home folder or a URL. */
  private static final Pattern LEADS_OUTSIDE =
      Pattern.compile("(?<![A-Za-z0-9])/|^[\\x00- ]*(\\\\|~|[A-Za-z]:\\\\)|\\.\\.|(?i)file:");

  private static final int LONGEST = 80;
  private static final int MOST_LEARNED = 100;

  private final Random random;
  private final List<String> strings = new ArrayList<>();
  private final List<Number> numbers = new ArrayList<>();
  private final List<String> learned = new ArrayList<>();
  private final List<String> givenStrings = new ArrayList<>();
  private final List<Number> givenNumbers = new ArrayList<>();

  ScalarChooser(Random random, List<Object> given) {
    this.random = random;
    for (Object literal : given) {
      if (literal instanceof Number) {
        givenNumbers.add((Number) literal);
      } else if (((String) literal).length() <= LONGEST) {
        givenStrings.add((String) literal);
      }
    }
  }

  /** Takes the constants of the class under test and of its superclasses. */
  void addConstantsOf(Subject subject) {
    for (Class<?> c = subject.target; c != null && subject.owns(c); c = c.getSuperclass()) {
      try {
        subject.constantsOf(c).literals().forEach(this::add);
      } catch (IOException e) {
        System.err.println("baseline: no constants from " + c.getName() + ": " + e.getMessage());
      }
    }
  }

  void add(Object constant) {
    if (constant instanceof Number) {
      numbers.add((Number) constant);
    } else if (((String) constant).length() <= LONGEST / 2) {
      strings.add((String) constant);
    }
  }

  /** Offers a string that the subject returned: what one method writes, another often parses. */
  void learn(String text) {
    if (text.length() > LONGEST) {
      return;
    }
    if (learned.size() < MOST_LEARNED) {
      learned.add(text);
    } else {
      learned.set(random.nextInt(MOST_LEARNED), text);
    }
  }

  /**
   * A value of one of {@link Values#BOXES}, often related to those {@code nearby} in the same test.
   * With {@code smallNumbers}, numbers are small.
   */
  Object next(Class<?> box, List<Object> nearby, boolean smallNumbers) {
    Object near = nearby.isEmpty() || random.nextInt(3) > 0 ? null : pick(nearby);
    if (box == String.class) {
      return string(near);
    } else if (box == Boolean.class) {
      return random.nextBoolean();
    } else if (box == Character.class) {
      return character(near);
    } else if (box == Double.class) {
      return real(near, smallNumbers);
    } else if (box == Float.class) {
      return (float) real(near, smallNumbers);
    }
    long whole = whole(near, smallNumbers);
    if (box == Long.class) {
      return whole;
    } else if (box == Integer.class) {
      return (int) Math.max(Integer.MIN_VALUE, Math.min(Integer.MAX_VALUE, whole));
    } else if (box == Short.class) {
      return (short) whole;
    }
    return (byte) (random.nextBoolean() ? whole : character(near));
  }

  /** Whether to take one of the given values this time. */
  private boolean takesFrom(List<?> given) {
    return !given.isEmpty() && random.nextInt(3) == 0;
  }

  private long whole(Object near, boolean smallNumbers) {
    if (!smallNumbers && takesFrom(givenNumbers)) {
      return pick(givenNumbers).longValue();
    }
    int roll = random.nextInt(100);
    if (near instanceof String && roll < 50) {
      return random.nextInt(((String) near).length() + 2);
    } else if (roll < 45) {
      return random.nextInt(4) - (roll < 12 ? 2 : 0);
    } else if (roll < 72 || smallNumbers) {
      return random.nextInt(24) - 3;
    } else if (near instanceof Number) {
      return ((Number) near).longValue();
    } else if (roll < 84) {
      return ROUND[random.nextInt(ROUND.length)];
    } else if (roll < 92 && !numbers.isEmpty()) {
      return pick(numbers).longValue() + (roll < 88 ? 0 : random.nextInt(3) - 1);
    }
    return roll < 95 ? random.nextInt(2000) : EXTREME[random.nextInt(EXTREME.length)];
  }

  private double real(Object near, boolean smallNumbers) {
    if (!smallNumbers && takesFrom(givenNumbers)) {
      return pick(givenNumbers).doubleValue();
    }
    int roll = random.nextInt(10);
    if (roll < 4) {
      return whole(near, smallNumbers);
    } else if (roll < 7 || smallNumbers) {
      return (random.nextInt(2000) - 500) / 100.0;
    } else if (roll < 8 && !numbers.isEmpty()) {
      return pick(numbers).doubleValue();
    }
    return FRACTIONS[random.nextInt(FRACTIONS.length)];
  }

  private char character(Object near) {
    String source = near instanceof String ? (String) near : "";
    if (source.isEmpty() && takesFrom(givenStrings)) {
      source = pick(givenStrings);
    }
    if (source.isEmpty() && !strings.isEmpty() && random.nextInt(4) == 0) {
      source = pick(strings);
    }
    if (source.isEmpty()) {
      source = random.nextBoolean() ? SIGNS : recase(LETTERS);
    }
    return source.charAt(random.nextInt(source.length()));
  }

  private String string(Object near) {
    while (true) {
      String text = near instanceof String ? variant((String) near) : fresh();
      if (text.length() <= LONGEST && !LEADS_OUTSIDE.matcher(text).find()) {
        return text;
      }
      near = null;
    }
  }

  private String fresh() {
    if (takesFrom(givenStrings)) {
      return pick(givenStrings);
    }
    int roll = random.nextInt(10);
    if (roll < 4) {
      return piece();
    } else if (roll == 4 && !learned.isEmpty()) {
      return random.nextBoolean() ? pick(learned) : variant(pick(learned));
    }
    StringBuilder text = new StringBuilder();
    String separator = roll < 7 ? " " : "";
    for (int n = 1 + random.nextInt(4); n > 0; n--) {
      text.append(piece()).append(separator);
    }
    return text.append(piece()).toString();
  }

  private String piece() {
    int roll = random.nextInt(10);
    if (roll < 3 && !strings.isEmpty()) {
      return pick(strings);
    } else if (roll < 6) {
      return STRINGS[random.nextInt(STRINGS.length)];
    } else if (roll < 7) {
      return String.valueOf(character(null));
    }
    StringBuilder word = new StringBuilder();
    for (int n = 1 + random.nextInt(5); n > 0; n--) {
      word.append(LETTERS.charAt(random.nextInt(LETTERS.length())));
    }
    return recase(word.toString());
  }

  private String variant(String text) {
    int cut = random.nextInt(text.length() + 1);
    switch (random.nextInt(6)) {
      case 0:
        return text;
      case 1:
        return text.substring(0, cut);
      case 2:
        return text.substring(cut);
      case 3:
        return text.substring(cut, Math.min(text.length(), cut + 1 + random.nextInt(2)));
      case 4:
        return recase(text);
      default:
        return text.substring(0, cut) + piece() + text.substring(cut);
    }
  }

  private String recase(String text) {
    return random.nextInt(3) == 0 ? text.toUpperCase(Locale.ROOT) : text.toLowerCase(Locale.ROOT);
  }

  private <T> T pick(List<T> items) {
    return items.get(random.nextInt(items.size()));
  }
}
