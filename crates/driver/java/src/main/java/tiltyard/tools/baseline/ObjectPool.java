package tiltyard.tools.baseline;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** The objects that earlier sequences made, each with the steps that make it again. */
final class ObjectPool {
  private static final int MOST_PER_CLASS = 150;
  private static final int MOST_STEPS = 10;

  /** An object: the result of one of the steps, in its state after the last. */
  static final class PooledObject {
    final List<Step> steps;
    final int variable;

    private PooledObject(List<Step> steps, int variable) {
      this.steps = steps;
      this.variable = variable;
    }
  }

  private final Subject subject;
  private final Random random;
  private final Map<Class<?>, List<PooledObject>> byClass = new LinkedHashMap<>();
  private final Map<Class<?>, List<List<PooledObject>>> fitting = new HashMap<>();

  ObjectPool(Subject subject, Random random) {
    this.subject = subject;
    this.random = random;
  }

  /** The class of a step's result if later steps may use that result, or else null. */
  Class<?> classOf(Step step) {
    Outcome outcome = step.outcome;
    Operation operation = step.operation;
    if (outcome == null || !outcome.returned() || outcome.kind == Outcome.Kind.NULL) {
      return null;
    }
    Class<?> actual = outcome.className.isEmpty() ? null : subject.find(outcome.className);
    if (actual != null) {
      return actual;
    }
    // Of the JDK's objects, only those we made: a File from the subject could lie anywhere.
    boolean ours = operation.member != null && !subject.owns(operation.owner);
    return ours || subject.owns(operation.result) ? operation.result : null;
  }

  void add(List<Step> steps, int variable) {
    Class<?> type = classOf(steps.get(variable));
    if (type == null || steps.size() > MOST_STEPS) {
      return;
    }
    List<PooledObject> entries = byClass.get(type);
    if (entries == null) {
      entries = new ArrayList<>();
      byClass.put(type, entries);
      fitting.clear();
    }
    PooledObject entry = new PooledObject(steps, variable);
    if (entries.size() < MOST_PER_CLASS) {
      entries.add(entry);
    } else {
      // The longer of two goes; otherwise the pool would fill with sequences too long to extend.
      int a = random.nextInt(MOST_PER_CLASS);
      int b = random.nextInt(MOST_PER_CLASS);
      entries.set(entries.get(a).steps.size() > entries.get(b).steps.size() ? a : b, entry);
    }
  }

  /** Some object of the type, or null. Each class is as likely, however many entries it has. */
  PooledObject pick(Class<?> type) {
    List<List<PooledObject>> classes = fitting.get(type);
    if (classes == null) {
      classes = new ArrayList<>();
      for (Map.Entry<Class<?>, List<PooledObject>> entry : byClass.entrySet()) {
        if (type.isAssignableFrom(entry.getKey())) {
          classes.add(entry.getValue());
        }
      }
      fitting.put(type, classes);
    }
    if (classes.isEmpty()) {
      return null;
    }
    List<PooledObject> entries = classes.get(random.nextInt(classes.size()));
    PooledObject a = entries.get(random.nextInt(entries.size()));
    PooledObject b = entries.get(random.nextInt(entries.size()));
    return a.steps.size() <= b.steps.size() ? a : b;
  }
}
