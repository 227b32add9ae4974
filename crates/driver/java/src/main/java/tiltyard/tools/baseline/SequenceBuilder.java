package tiltyard.tools.baseline;

import java.lang.reflect.Type;
import java.time.DayOfWeek;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;

/** Builds a new sequence around one call, from literals and the objects in the pool. */
final class SequenceBuilder {
  private static final int MOST_STEPS = 24;
  private static final int MOST_OBSERVERS = 4;
  private static final int MOST_NESTING = 3;
  private static final Class<?>[] CLASSES = {
    String.class,
    Integer.class,
    Object.class,
    int.class,
    int[].class,
    List.class,
    Number.class,
    DayOfWeek.class
  };

  private final Subject subject;
  private final OperationCatalog catalog;
  private final ObjectPool pool;
  private final ScalarChooser scalars;
  private final Random random;
  private final Predicate<Operation> isSafe;

  // The sequence under construction.
  private List<Step> steps;
  private List<Object> literals;
  private boolean smallNumbers;

  SequenceBuilder(
      Subject subject,
      OperationCatalog catalog,
      ObjectPool pool,
      ScalarChooser scalars,
      Random random,
      Predicate<Operation> isSafe) {
    this.subject = subject;
    this.catalog = catalog;
    this.pool = pool;
    this.scalars = scalars;
    this.random = random;
    this.isSafe = isSafe;
  }

  /** A sequence that calls the operation, or null if there is nothing yet to call it on. */
  Sequence compose(Operation operation, boolean isTarget) {
    steps = new ArrayList<>();
    literals = new ArrayList<>();
    smallNumbers = !isSafe.test(operation);
    List<Argument> arguments = new ArrayList<>();
    if (operation.hasReceiver()) {
      Class<?> type = isTarget ? subject.target : operation.owner;
      Argument receiver = Containers.canMake(type) ? held(container(type, type, 0)) : pooled(type);
      if (receiver == null) {
        return null;
      }
      arguments.add(receiver);
    }
    for (int i = 0; i < operation.parameters.length; i++) {
      Class<?> type = operation.parameters[i];
      Argument argument = argument(type, operation.genericParameters[i], 0);
      // A void method's work may show in the array afterwards.
      boolean filled = operation.result == void.class && Values.isPlainArray(type);
      arguments.add(filled && argument.kind == Argument.Kind.ARRAY ? held(argument) : argument);
    }
    int focus = steps.size();
    steps.add(new Step(operation, arguments, null));
    if (!isTarget) {
      return new Sequence(steps, focus);
    }
    for (int i = 0; i < focus; i++) {
      Class<?> type = steps.get(i).operation.result;
      boolean mutable = Inspector.isTextual(type) && !Number.class.isAssignableFrom(type);
      if (mutable || steps.get(i).outcome == null) {
        look(new Operation(type), i);
      }
    }
    if (operation.hasReceiver()) {
      observe(arguments.get(0).step(), subject.target);
    }
    if (subject.owns(operation.result)) {
      observe(focus, operation.result);
    }
    return new Sequence(steps, focus);
  }

  private void observe(int variable, Class<?> type) {
    List<Operation> observers = new ArrayList<>(catalog.observers(type));
    observers.removeIf(isSafe.negate());
    for (int n = 0; n < MOST_OBSERVERS && !observers.isEmpty(); n++) {
      look(observers.remove(random.nextInt(observers.size())), variable);
    }
  }

  private void look(Operation observer, int variable) {
    steps.add(new Step(observer, Collections.singletonList(Argument.variable(variable)), null));
  }

  private Argument held(Argument value) {
    steps.add(new Step(new Operation(value.type), Collections.singletonList(value), null));
    return Argument.variable(steps.size() - 1);
  }

  private Argument argument(Class<?> type, Type generic, int nesting) {
    if (type.isPrimitive()) {
      return scalar(Values.box(type));
    }
    Argument argument;
    if (random.nextInt(nesting == 0 ? 14 : 30) == 0 || nesting > MOST_NESTING) {
      argument = null;
    } else if (type.isArray()) {
      argument = array(type, nesting);
    } else if (type == Class.class || type == Type.class) {
      argument = classLiteral(Types.argument(generic, 0));
    } else if (Values.canStandFor(type)) {
      argument = anything(type, nesting);
    } else if (Containers.canMake(type)) {
      argument = container(type, generic, nesting);
    } else {
      argument = object(type);
    }
    return argument != null ? argument : Argument.literal(null);
  }

  /** For strings and boxes, and for wide types such as {@code Object} and {@code Number}. */
  private Argument anything(Class<?> type, int nesting) {
    int roll = random.nextInt(20);
    if (roll < 7 && !Values.isScalar(type)) {
      Argument object = object(type.isAssignableFrom(subject.target) ? subject.target : type);
      if (object != null) {
        return object;
      }
    } else if (roll == 7 && type == Object.class) {
      return container(random.nextBoolean() ? List.class : Map.class, type, nesting);
    } else if (roll == 8 && type == Object.class) {
      return array(Types.arrayOf(random.nextBoolean() ? int.class : String.class), nesting);
    }
    Class<?> box = random.nextBoolean() ? String.class : Integer.class;
    while (!type.isAssignableFrom(box) || random.nextInt(3) == 0) {
      box = Values.BOXES.get(random.nextInt(Values.BOXES.size()));
    }
    return scalar(box);
  }

  private Argument classLiteral(Class<?> bound) {
    List<Class<?>> classes = new ArrayList<>();
    Collections.addAll(classes, CLASSES);
    Collections.addAll(classes, bound, subject.target);
    classes.removeIf(c -> !subject.canName(c) || !bound.isAssignableFrom(Values.box(c)));
    return classes.isEmpty()
        ? null
        : Argument.classLiteral(classes.get(random.nextInt(classes.size())));
  }

  private Argument scalar(Class<?> box) {
    Object value = scalars.next(box, literals, smallNumbers);
    literals.add(value);
    return Argument.literal(value);
  }

  private Argument array(Class<?> type, int nesting) {
    Class<?> component = type.getComponentType();
    int length = random.nextInt(component.isPrimitive() && random.nextInt(3) == 0 ? 13 : 4);
    List<Argument> elements = new ArrayList<>();
    while (elements.size() < length) {
      elements.add(argument(component, component, nesting + 1));
    }
    return Argument.filled(type, elements);
  }

  private Argument container(Class<?> type, Type generic, int nesting) {
    Class<?> container = Containers.implementing(type);
    boolean map = Map.class.isAssignableFrom(container);
    int length = random.nextInt(4);
    List<Argument> elements = new ArrayList<>();
    for (int i = 0; i < (map && length > 0 ? 2 : length); i++) {
      Class<?> element = Types.argument(generic, map ? i : 0);
      element = subject.canName(element) ? element : Object.class;
      elements.add(argument(element, element, nesting + 1));
    }
    return Argument.filled(container, elements);
  }

  /** Now and then an object that the sequence already has, to try aliasing. */
  private Argument object(Class<?> type) {
    if (!steps.isEmpty() && random.nextInt(4) == 0) {
      int variable = random.nextInt(steps.size());
      Class<?> actual = pool.classOf(steps.get(variable));
      if (actual != null && type.isAssignableFrom(actual)) {
        return Argument.variable(variable);
      }
    }
    return pooled(type);
  }

  private Argument pooled(Class<?> type) {
    ObjectPool.PooledObject entry = pool.pick(type);
    int offset = steps.size();
    if (entry == null || offset + entry.steps.size() > MOST_STEPS) {
      return null;
    }
    for (Step step : entry.steps) {
      steps.add(new Step(step.operation, Argument.shifted(step.arguments, offset), step.outcome));
      for (Argument argument : step.arguments) {
        if (argument.kind == Argument.Kind.LITERAL && argument.value != null) {
          literals.add(argument.value);
        }
      }
    }
    return Argument.variable(offset + entry.variable);
  }
}
