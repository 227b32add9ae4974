package tiltyard.tools.baseline;

import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.regex.Pattern;

/** The operations worth trying: those of the class under test, and those that supply its inputs. */
final class OperationCatalog {
  /** How many calls away from the class under test a type may be and still get producers. */
  private static final int DEPTH = 3;

  private static final int MOST_SUBTYPES = 8;
  private static final int MOST_FACTORIES = 12;
  private static final int MOST_MUTATORS = 20;
  private static final Pattern OBSERVER =
      Pattern.compile("(get|is|has)[A-Z].*|size|length|count|name|toString|[a-z]+Value");
  private static final Pattern SETTER = Pattern.compile("(set|reset|register)([A-Z].*)?");

  final List<Operation> targets = new ArrayList<>();
  final List<Operation> helpers;

  private final Subject subject;
  private final Deadline deadline;
  private final Operations operations;
  private final List<Member> jdkProducers = JdkProducers.all();
  private final Map<String, Operation> chosen = new LinkedHashMap<>();
  private final Map<Class<?>, List<Operation>> observers = new HashMap<>();
  private final Set<Class<?>> wanted = new HashSet<>();
  private final Queue<Class<?>> pending = new ArrayDeque<>();
  private List<Class<?>> index;

  OperationCatalog(Subject subject, Deadline deadline) {
    this.subject = subject;
    this.deadline = deadline;
    operations = new Operations(subject);
    want(subject.target);
    for (Operation operation : operations.of(subject.target)) {
      boolean data = operation.member instanceof Field && !subject.owns(operation.result);
      if (!data && !setsGlobalState(operation)) {
        targets.add(operation);
        choose(operation);
      }
    }
    for (int depth = 0; depth < DEPTH; depth++) {
      for (int n = pending.size(); n > 0 && (depth == 0 || !deadline.passed()); n--) {
        supply(pending.remove(), depth);
      }
    }
    helpers = new ArrayList<>(chosen.values());
    helpers.removeAll(targets);
  }

  /** The methods that, by their names, report an object's state as a plain value. */
  List<Operation> observers(Class<?> type) {
    List<Operation> found = observers.get(type);
    if (found == null) {
      found = new ArrayList<>();
      for (Operation operation : operations.of(type)) {
        if (operation.hasReceiver()
            && operation.parameters.length == 0
            && (Values.isScalar(operation.result) || operation.result.isEnum())
            && OBSERVER.matcher(operation.member.getName()).matches()) {
          found.add(operation);
        }
      }
      observers.put(type, found);
    }
    return found;
  }

  /** One such call could make every other result depend on the order of the tests. */
  private static boolean setsGlobalState(Operation operation) {
    return !operation.hasReceiver()
        && operation.result == void.class
        && SETTER.matcher(operation.member.getName()).matches();
  }

  private void choose(Operation operation) {
    if (chosen.putIfAbsent(operation.key, operation) == null) {
      if (operation.hasReceiver() && !operation.owner.isAssignableFrom(subject.target)) {
        want(operation.owner);
      }
      for (Type parameter : operation.genericParameters) {
        want(parameter);
      }
    }
  }

  private void want(Type type) {
    Class<?> erased = Types.erase(type);
    if (erased.isArray()) {
      want(erased.getComponentType());
    } else if (!Values.canStandFor(erased) && !Containers.canMake(erased) && wanted.add(erased)) {
      pending.add(erased);
    }
    if (type instanceof ParameterizedType && Containers.canMake(erased)) {
      for (Type argument : ((ParameterizedType) type).getActualTypeArguments()) {
        want(Types.erase(argument));
      }
    }
  }

  private void supply(Class<?> type, int depth) {
    if (!subject.owns(type) && !type.isEnum() && (supplyFromJdk(type) || depth > 0)) {
      return;
    }
    boolean made = supplyFrom(type, type);
    if (!made || Modifier.isAbstract(type.getModifiers()) && !type.isEnum()) {
      int subtypes = 0;
      for (Class<?> other : index()) {
        if (other != type && type.isAssignableFrom(other) && supplyFrom(other, type)) {
          made = true;
          if (++subtypes == MOST_SUBTYPES || deadline.passed()) {
            break;
          }
        }
      }
    }
    if (!made && (type != subject.target || targets.stream().anyMatch(Operation::hasReceiver))) {
      supplyFromFactories(type);
    }
    if (subject.owns(type) && type != subject.target && depth < DEPTH - 1) {
      operations.of(type).stream()
          .filter(o -> o.hasReceiver() && o.parameters.length > 0 && isPublic(o))
          .filter(o -> o.result == void.class || o.result == o.owner)
          .limit(MOST_MUTATORS)
          .forEach(this::choose);
    }
  }

  private boolean supplyFromJdk(Class<?> type) {
    boolean made = false;
    for (Member member : jdkProducers) {
      if (type.isAssignableFrom(Types.resultOf(member))) {
        choose(operations.of(member.getDeclaringClass(), member));
        made = true;
      }
    }
    return made;
  }

  /** Takes the constructors, static factories and constants of {@code home} that give a type. */
  private boolean supplyFrom(Class<?> home, Class<?> type) {
    boolean made = false;
    if (subject.owns(home) || home.isEnum()) {
      for (Operation operation : operations.of(home)) {
        if (!operation.hasReceiver()
            && type.isAssignableFrom(operation.result)
            && (!home.isEnum() || operation.member instanceof Field)) {
          choose(operation);
          made |= !needs(operation, type);
        }
      }
    }
    return made;
  }

  /** The last resort: builders, parsers and any other method that returns the type. */
  private void supplyFromFactories(Class<?> type) {
    int found = 0;
    for (Class<?> home : index()) {
      if (found >= MOST_FACTORIES || deadline.passed()) {
        return;
      }
      for (Operation operation : operations.of(home)) {
        if (type.isAssignableFrom(operation.result) && !needs(operation, type)) {
          choose(operation);
          found++;
        }
      }
    }
  }

  private static boolean needs(Operation operation, Class<?> type) {
    for (Class<?> parameter : operation.parameters) {
      if (type.isAssignableFrom(parameter)) {
        return true;
      }
    }
    return operation.hasReceiver() && type.isAssignableFrom(operation.owner);
  }

  private static boolean isPublic(Operation operation) {
    return Modifier.isPublic(operation.member.getModifiers());
  }

  private List<Class<?>> index() {
    if (index == null) {
      // Half of the time, so that some is left to look into the classes.
      index = ClassIndex.scan(subject, new Deadline(deadline.millisLeft() / 2));
    }
    return index;
  }
}
