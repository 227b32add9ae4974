package tiltyard.tools.baseline;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;

/** Spells the calls of one test, with the casts that make the compiler choose the member we ran. */
final class Expressions {
  private final Sequence test;
  private final TypeNames names;
  private final Literals literals;
  private final Map<Integer, String> variables = new HashMap<>();
  private final Map<String, Integer> counts = new HashMap<>();

  Expressions(Sequence test, TypeNames names) {
    this.test = test;
    this.names = names;
    literals = new Literals(names);
  }

  /** The name of the variable that holds a step's result. */
  String variable(int step) {
    return variables.computeIfAbsent(
        step,
        s -> {
          String type = test.steps.get(s).operation.result.getSimpleName();
          // Without digits of its own, no stem can run into another's number.
          String stem = type.replace("[]", "Array").replaceAll("[^A-Za-z]", "");
          stem = stem.isEmpty() ? "value" : stem;
          stem = stem.substring(0, 1).toLowerCase(Locale.ROOT) + stem.substring(1);
          return stem + (counts.merge(stem, 1, Integer::sum) - 1);
        });
  }

  String call(Step step) {
    Operation operation = step.operation;
    List<Argument> arguments = step.arguments;
    if (operation.member == null) {
      return argument(arguments.get(0), operation.result, false);
    }
    if (operation.member instanceof Field) {
      return names.of(operation.owner) + "." + operation.member.getName();
    }
    int first = operation.hasReceiver() ? 1 : 0;
    StringJoiner list = new StringJoiner(", ", "(", ")");
    for (int i = 0; i < operation.parameters.length; i++) {
      Class<?> type = operation.parameters[i];
      // A bare null could also be read as one element of a variable argument list.
      boolean exact =
          operation.overloaded || operation.genericParameters[i] != type || type.isArray();
      list.add(argument(arguments.get(first + i), type, exact));
    }
    if (operation.member instanceof Constructor) {
      return "new " + names.of(operation.owner) + list;
    }
    String receiver =
        first == 0 ? names.of(operation.owner) : argument(arguments.get(0), operation.owner, true);
    return (receiver.startsWith("(") ? "(" + receiver + ")" : receiver)
        + ("." + operation.member.getName() + list);
  }

  /** An expression that fits the type; if {@code exact}, one of that very type, and raw. */
  private String argument(Argument argument, Class<?> type, boolean exact) {
    String source;
    Class<?> actual = argument.type;
    switch (argument.kind) {
      case LITERAL:
        if (type.isPrimitive()) {
          return literals.bare(argument.value);
        }
        source = literals.boxed(argument.value);
        actual = argument.value == null ? null : argument.value.getClass();
        break;
      case VARIABLE:
        source = variable(argument.step());
        actual = test.steps.get(argument.step()).operation.result;
        break;
      case CLASS:
        source = names.of(argument.type) + ".class";
        // Never exact: a class literal has a type argument.
        actual = null;
        break;
      case ARRAY:
        source = array(argument.type, argument.elements);
        break;
      default:
        source = "new " + names.of(argument.type) + "(" + contents(argument) + ")";
    }
    boolean fits = exact ? actual == type : actual == null || type.isAssignableFrom(actual);
    return fits ? source : "(" + names.of(type) + ") " + source;
  }

  private String array(Class<?> type, List<Argument> elements) {
    StringJoiner list = new StringJoiner(", ", " {", "}");
    for (Argument element : elements) {
      list.add(argument(element, type.getComponentType(), false));
    }
    return "new " + names.of(type) + list;
  }

  private String contents(Argument container) {
    List<Argument> elements = container.elements;
    if (elements.isEmpty()) {
      return "";
    }
    if (Map.class.isAssignableFrom(container.type)) {
      return (names.of(Collections.class) + ".singletonMap(")
          + (argument(elements.get(0), Object.class, false) + ", ")
          + (argument(elements.get(1), Object.class, false) + ")");
    }
    return names.of(Arrays.class) + ".asList(" + array(Object[].class, elements) + ")";
  }
}
