package tiltyard.tools.baseline;

import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;

/** Something that a test can do: call a constructor or method, or read a constant. */
final class Operation {
  /** The {@link #key} of operations that only pass their argument on. */
  static final String IDENTITY = "";

  /** Null for the identity, which puts a value in a variable or looks at one again. */
  final Member member;

  /** The type through which source code reaches the member. */
  final Class<?> owner;

  /** The erased parameters, without the receiver. */
  final Class<?>[] parameters;

  final Type[] genericParameters;

  /** The type of a variable that takes the result. */
  final Class<?> result;

  /** Whether the call's static type is {@link #result} wherever it stands, with no inference. */
  final boolean plainResult;

  /** Whether arguments need their exact types for the compiler to choose this member. */
  final boolean overloaded;

  /** Names the member to a {@link Worker}: its class, a blank, and its signature. */
  final String key;

  Operation(Subject subject, Class<?> owner, Member member, boolean overloaded) {
    this.member = member;
    this.owner = owner;
    this.overloaded = overloaded;
    Class<?> erased = owner;
    Type generic = owner;
    if (member instanceof Field) {
      parameters = new Class<?>[0];
      genericParameters = parameters;
      erased = ((Field) member).getType();
      generic = ((Field) member).getGenericType();
    } else {
      parameters = ((Executable) member).getParameterTypes();
      genericParameters = ((Executable) member).getGenericParameterTypes();
      if (member instanceof Method) {
        erased = ((Method) member).getReturnType();
        generic = ((Method) member).getGenericReturnType();
      }
    }
    result = subject.nearestNameable(erased);
    plainResult = generic == result;
    key = keyOf(member);
  }

  /** The identity on a type that a test can name. */
  Operation(Class<?> type) {
    member = null;
    owner = type;
    parameters = new Class<?>[] {type};
    genericParameters = parameters;
    result = type;
    plainResult = true;
    overloaded = false;
    key = IDENTITY;
  }

  static String keyOf(Member member) {
    StringBuilder key = new StringBuilder(member.getDeclaringClass().getName());
    key.append(' ').append(member instanceof Constructor ? "<init>" : member.getName());
    if (member instanceof Executable) {
      key.append(" (");
      for (Class<?> parameter : ((Executable) member).getParameterTypes()) {
        key.append(parameter.getName()).append(',');
      }
    }
    return key.toString();
  }

  static boolean hasReceiver(Member member) {
    return member instanceof Method && !Modifier.isStatic(member.getModifiers());
  }

  boolean hasReceiver() {
    return hasReceiver(member);
  }

  @Override
  public String toString() {
    return key;
  }
}
