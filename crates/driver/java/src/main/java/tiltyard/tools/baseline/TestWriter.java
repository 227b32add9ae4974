package tiltyard.tools.baseline;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Spells the statements of one test. */
final class TestWriter {
  private final Subject subject;
  private final Stability stability;
  private final boolean asserting;
  private final Sequence test;
  private final TypeNames names;
  private final Expressions expressions;
  private final Assertions assertions;
  private final Set<Integer> used = new HashSet<>();
  private final List<String> lines = new ArrayList<>();

  TestWriter(
      Subject subject, Stability stability, boolean asserting, Sequence test, TypeNames names) {
    this.subject = subject;
    this.stability = stability;
    this.asserting = asserting;
    this.test = test;
    this.names = names;
    expressions = new Expressions(test, names);
    assertions = new Assertions(names);
  }

  List<String> lines() {
    for (Step step : test.steps) {
      for (Argument argument : step.arguments) {
        argument.walk(this::noteUse);
      }
    }
    for (int i = 0; i < test.steps.size(); i++) {
      if (test.steps.get(i).outcome.returned()) {
        returning(i);
      } else {
        throwing(test.steps.get(i));
      }
    }
    return lines;
  }

  private void noteUse(Argument argument) {
    if (argument.kind == Argument.Kind.VARIABLE) {
      used.add(argument.step());
    }
  }

  private void returning(int index) {
    Step step = test.steps.get(index);
    Operation operation = step.operation;
    // The steps that build inputs have tests of their own.
    boolean checked =
        asserting
            && index >= test.focus
            && operation.result != void.class
            && !(operation.member instanceof Constructor)
            && stability.mayAssert(operation);
    String source = expressions.call(step);
    boolean stored =
        used.contains(index)
            || operation.member instanceof Field
            || checked && !operation.plainResult;
    if (stored) {
      String variable = expressions.variable(index);
      lines.add(names.of(operation.result) + " " + variable + " = " + source + ";");
      source = variable;
    }
    if (checked) {
      lines.add(assertions.of(step.outcome, source, operation.result));
    } else if (!stored && operation.member != null) {
      lines.add(source + ";");
    }
  }

  private void throwing(Step step) {
    String thrown = step.outcome.className;
    Class<?> type = subject.find(thrown);
    // Catching a checked exception compiles only where it is declared, which it need not be.
    boolean direct =
        type != null && RuntimeException.class.isAssignableFrom(type) && subject.canName(type);
    Literals literals = new Literals(names);
    lines.add("try {");
    lines.add("  " + expressions.call(step) + ";");
    if (asserting) {
      String simple = thrown.substring(thrown.lastIndexOf('.') + 1);
      lines.add("  fail(" + literals.bare("expected " + simple) + ");");
    }
    lines.add("} catch (" + names.of(direct ? type : Exception.class) + " expected) {");
    if (asserting && !direct) {
      lines.add("  assertEquals(" + literals.bare(thrown) + ", expected.getClass().getName());");
    }
    lines.add("}");
  }
}
