package tiltyard.tools.baseline;

import java.lang.reflect.Array;
import java.util.HashSet;
import java.util.Set;

/**
 * Describes a call's behaviour from outside, as a set of coarse traits. Two calls with the same
 * traits probably took the same path, so the second adds little to a suite.
 */
final class Traits {
  /** Starts the traits of the result itself, which count for more than those of the inputs. */
  private static final String MAJOR = "!";

  private Traits() {}

  static int weight(String trait) {
    return trait.startsWith(MAJOR) ? 4 : 1;
  }

  static Set<String> of(Sequence test) {
    Set<String> traits = new HashSet<>();
    Step call = test.call();
    Outcome outcome = call.outcome;
    if (!outcome.returned()) {
      traits.add(MAJOR + outcome.className + outcome.value);
      return traits;
    }
    String result = shape(outcome);
    traits.add(MAJOR + result);
    String coarse = outcome.value instanceof Boolean ? result : "";
    StringBuilder together = new StringBuilder(coarse);
    for (int i = 0; i < call.arguments.size(); i++) {
      Argument argument = call.arguments.get(i);
      String input = shape(argument, test);
      traits.add(i + input + coarse);
      if (!(argument.value instanceof String)) {
        together.append(input);
      } else if (outcome.value instanceof String) {
        traits.add(MAJOR + i + relation((String) argument.value, (String) outcome.value));
      }
      if (argument.kind == Argument.Kind.VARIABLE) {
        for (Argument ingredient : test.steps.get(argument.step()).arguments) {
          traits.add(i + "from" + shape(ingredient, test) + coarse);
        }
      }
    }
    traits.add(together.toString());
    if (outcome.value instanceof String) {
      String text = (String) outcome.value;
      for (int i = 0; i < Math.min(text.length(), 4); i++) {
        traits.add("char" + i + text.charAt(i));
      }
    }
    for (int i = 0; i < test.steps.size(); i++) {
      Step step = test.steps.get(i);
      if (i > test.focus) {
        traits.add(step.operation.key + shape(step.outcome));
      } else if (i == test.focus - 1) {
        traits.add("after" + step.operation.key + coarse);
      }
    }
    return traits;
  }

  private static String relation(String input, String result) {
    if (input.equals(result)) {
      return "same";
    }
    return "changed" + Integer.signum(result.length() - input.length()) + input.contains(result);
  }

  private static String shape(Argument argument, Sequence test) {
    switch (argument.kind) {
      case LITERAL:
        return shape(argument.value);
      case VARIABLE:
        Step source = test.steps.get(argument.step());
        boolean shared = test.call().arguments.get(0) != argument && isReceiver(argument, test);
        return shared ? "receiver" : source.operation.result.getName() + shape(source.outcome);
      default:
        int size = Math.min(argument.elements.size(), 3);
        String first = size == 0 ? "" : shape(argument.elements.get(0), test);
        return argument.type.getName() + size + first.substring(0, Math.min(first.length(), 4));
    }
  }

  private static boolean isReceiver(Argument variable, Sequence test) {
    Step call = test.call();
    return call.operation.hasReceiver() && call.arguments.get(0).step() == variable.step();
  }

  private static String shape(Outcome outcome) {
    Object detail = outcome.kind == Outcome.Kind.CONSTANT ? outcome.value : shape(outcome.value);
    return outcome.kind.ordinal() + outcome.className + detail;
  }

  private static String shape(Object value) {
    if (value instanceof String) {
      String text = (String) value;
      if (text.isEmpty()) {
        return "\"";
      }
      return "\""
          + category(text.charAt(0))
          + category(text.charAt(text.length() - 1))
          + magnitude(text.length())
          + (text.indexOf('\n') >= 0 ? "n" : "");
    } else if (value instanceof Character) {
      return "'" + category((Character) value);
    } else if (value instanceof Number) {
      double number = ((Number) value).doubleValue();
      return value.getClass().getName().charAt("java.lang.".length())
          + (number < 0 ? "-" : "+")
          + (Double.isFinite(number) ? magnitude(Math.abs(number)) : Double.toString(number))
          + (number == Math.rint(number) ? "" : ".");
    } else if (value != null && value.getClass().isArray()) {
      return "[" + magnitude(Array.getLength(value));
    }
    return String.valueOf(value);
  }

  private static String magnitude(double size) {
    return size == 0 ? "0" : size <= 1 ? "1" : size < 10 ? "s" : size < 1e6 ? "m" : "x";
  }

  private static char category(char c) {
    if (c > '~') {
      return 'u';
    } else if (Character.isLetter(c)) {
      return Character.isUpperCase(c) ? 'A' : 'a';
    }
    return Character.isDigit(c) ? '9' : c <= ' ' ? ' ' : '.';
  }
}
