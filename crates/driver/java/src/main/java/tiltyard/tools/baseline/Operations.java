package tiltyard.tools.baseline;

import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.MalformedParameterizedTypeException;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.lang.model.SourceVersion;

/**
 * Finds the members of a class whose use is sure to compile. Tests use raw types and exact casts,
 * which leaves only a few kinds of signature to avoid.
 */
final class Operations {
  private final Subject subject;
  private final Map<Class<?>, List<Operation>> byClass = new HashMap<>();
  private final Map<Class<?>, Map<String, List<Method>>> methodsByName = new HashMap<>();

  Operations(Subject subject) {
    this.subject = subject;
  }

  /** What the class declares or inherits from the subject's classes, in a fixed order. */
  List<Operation> of(Class<?> type) {
    List<Operation> operations = byClass.get(type);
    if (operations == null) {
      operations = new ArrayList<>();
      try {
        for (Member member : members(type)) {
          Operation operation = of(type, member);
          if (operation != null) {
            operations.add(operation);
          }
        }
      } catch (LinkageError | TypeNotPresentException | MalformedParameterizedTypeException e) {
        // A signature names a missing class, which the compiler may need for any call.
        operations.clear();
      }
      operations.sort(Comparator.comparing(operation -> operation.key));
      byClass.put(type, operations);
    }
    return operations;
  }

  /** The use of a member of {@code type}, or null if that might not compile. */
  Operation of(Class<?> type, Member member) {
    Class<?> home = member.getDeclaringClass();
    boolean callable = member instanceof Constructor || SourceVersion.isName(member.getName());
    Class<?> owner = subject.canName(home) ? home : type;
    if (!callable || !subject.canUse(member) || !subject.canName(owner)) {
      return null;
    }
    if (member instanceof Field) {
      return new Operation(subject, owner, member, false);
    }
    Executable executable = (Executable) member;
    Class<?>[] erased = executable.getParameterTypes();
    Type[] generic = executable.getGenericParameterTypes();
    if (generic.length != erased.length) {
      return null;
    }
    for (int i = 0; i < erased.length; i++) {
      // Seen through a subclass, a parameter's type variable may stand for anything.
      boolean substituted = owner != home && generic[i] != erased[i];
      if (!subject.canName(erased[i]) || substituted || hasSeveralBounds(generic[i])) {
        return null;
      }
    }
    boolean overloaded = false;
    for (Executable overload : overloads(owner, executable)) {
      if (overload.getParameterCount() == erased.length
          && !Arrays.equals(overload.getParameterTypes(), erased)) {
        overloaded = true;
        if (mayBeAmbiguous(executable, overload)) {
          return null;
        }
      }
    }
    return new Operation(subject, owner, member, overloaded);
  }

  private List<Member> members(Class<?> type) {
    List<Member> members = new ArrayList<>();
    boolean inner = type.isMemberClass() && !Modifier.isStatic(type.getModifiers());
    if (!Modifier.isAbstract(type.getModifiers()) && !type.isEnum() && !inner) {
      members.addAll(Arrays.asList(type.getDeclaredConstructors()));
    }
    for (Field field : type.getDeclaredFields()) {
      if (Modifier.isStatic(field.getModifiers()) && Modifier.isFinal(field.getModifiers())) {
        members.add(field);
      }
    }
    Set<String> seen = new HashSet<>();
    for (Class<?> home : supertypes(type)) {
      if (home != type && !subject.owns(home)) {
        continue;
      }
      for (Method method : home.getDeclaredMethods()) {
        int modifiers = method.getModifiers();
        boolean inherited = Modifier.isPublic(modifiers) && !Modifier.isStatic(modifiers);
        if ((home == type || inherited)
            && !method.isSynthetic()
            && seen.add(method.getName() + Arrays.toString(method.getParameterTypes()))) {
          members.add(method);
        }
      }
    }
    return members;
  }

  /** The type, its superclasses, and then their interfaces. */
  private static Set<Class<?>> supertypes(Class<?> type) {
    List<Class<?>> types = new ArrayList<>();
    for (Class<?> c = type; c != null; c = c.getSuperclass()) {
      types.add(c);
    }
    for (int i = 0; i < types.size(); i++) {
      types.addAll(Arrays.asList(types.get(i).getInterfaces()));
    }
    types.add(Object.class);
    return new LinkedHashSet<>(types);
  }

  private List<? extends Executable> overloads(Class<?> owner, Executable executable) {
    if (executable instanceof Constructor) {
      return Arrays.asList(owner.getDeclaredConstructors());
    }
    Map<String, List<Method>> methods = methodsByName.get(owner);
    if (methods == null) {
      methods = new HashMap<>();
      for (Class<?> home : supertypes(owner)) {
        for (Method method : home.getDeclaredMethods()) {
          methods.computeIfAbsent(method.getName(), name -> new ArrayList<>()).add(method);
        }
      }
      methodsByName.put(owner, methods);
    }
    return methods.get(executable.getName());
  }

  /** No cast makes a value fit {@code T extends A & B}. */
  private static boolean hasSeveralBounds(Type type) {
    if (type instanceof GenericArrayType) {
      return hasSeveralBounds(((GenericArrayType) type).getGenericComponentType());
    }
    if (type instanceof TypeVariable) {
      Type[] bounds = ((TypeVariable<?>) type).getBounds();
      return bounds.length > 1 || hasSeveralBounds(bounds[0]);
    }
    return false;
  }

  /**
   * A raw {@code List} fits both {@code List<String>} and {@code Collection<Integer>}, and neither
   * is more specific.
   */
  private static boolean mayBeAmbiguous(Executable chosen, Executable overload) {
    Class<?>[] ours = chosen.getParameterTypes();
    Class<?>[] theirs = overload.getParameterTypes();
    for (int i = 0; i < ours.length; i++) {
      boolean widens = ours[i].isPrimitive() && theirs[i].isPrimitive();
      if (!widens && !theirs[i].isAssignableFrom(ours[i])) {
        return false;
      }
    }
    return Arrays.stream(overload.getGenericParameterTypes())
        .anyMatch(Operations::hasTypeArguments);
  }

  private static boolean hasTypeArguments(Type type) {
    if (type instanceof GenericArrayType) {
      return hasTypeArguments(((GenericArrayType) type).getGenericComponentType());
    }
    if (type instanceof TypeVariable) {
      return hasTypeArguments(((TypeVariable<?>) type).getBounds()[0]);
    }
    return type instanceof ParameterizedType
        && !Arrays.stream(((ParameterizedType) type).getActualTypeArguments())
            .allMatch(a -> a instanceof WildcardType && a.getTypeName().equals("?"));
  }
}
