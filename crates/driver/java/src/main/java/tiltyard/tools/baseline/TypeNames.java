package tiltyard.tools.baseline;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/** Spells types in one source file: by their simple names wherever those are free. */
final class TypeNames {
  private final String home;
  private final Predicate<String> isInPackage;
  private final Map<String, String> meanings = new HashMap<>();
  private final Set<String> imports = new TreeSet<>();

  /** {@code isInPackage} says whether the package {@code home} has a class of some simple name. */
  TypeNames(String home, Predicate<String> isInPackage) {
    this.home = home;
    this.isInPackage = isInPackage;
  }

  String of(Class<?> type) {
    if (type.isArray()) {
      return of(type.getComponentType()) + "[]";
    }
    if (type.isPrimitive()) {
      return type.getName();
    }
    Class<?> outer = type.getDeclaringClass();
    return outer != null ? of(outer) + "." + type.getSimpleName() : of(type.getName());
  }

  /** Spells a top-level class. */
  String of(String qualified) {
    String simple = qualified.substring(qualified.lastIndexOf('.') + 1);
    String from = Subject.packageOf(qualified);
    if (from.equals(home)) {
      return simple;
    }
    String meaning = meanings.computeIfAbsent(simple, s -> isInPackage.test(s) ? s : qualified);
    if (!meaning.equals(qualified)) {
      return qualified;
    }
    if (!from.equals("java.lang")) {
      imports.add(qualified);
    }
    return simple;
  }

  Set<String> imports() {
    return imports;
  }
}
