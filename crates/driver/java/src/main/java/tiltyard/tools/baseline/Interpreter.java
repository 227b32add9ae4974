package tiltyard.tools.baseline;

import java.io.DataInput;
import java.io.IOException;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Does by reflection what a step's source code will do. Runs in the {@link Worker}. */
final class Interpreter {
  private static final Argument.Kind[] KINDS = Argument.Kind.values();

  private final ClassLoader loader;
  private final Map<String, Member> members = new HashMap<>();

  Interpreter(ClassLoader loader) {
    this.loader = loader;
  }

  /** Reads and runs one step, and adds its result to the variables. */
  Outcome step(DataInput in, List<Object> variables) {
    try {
      String key = in.readUTF();
      Object[] arguments = arguments(in, variables);
      try {
        Object result = key.equals(Operation.IDENTITY) ? arguments[0] : call(key, arguments);
        variables.add(result);
        return Inspector.returned(result);
      } catch (InvocationTargetException e) {
        return Inspector.thrown(e.getCause());
      }
    } catch (Throwable e) {
      // Not the call's own doing: an argument could not be made, or a class not initialised.
      return e instanceof Error ? Inspector.thrown(e) : new Outcome(Outcome.Kind.REJECTED, null);
    }
  }

  private Object call(String key, Object[] arguments) throws ReflectiveOperationException {
    Member member = member(key);
    if (member instanceof Field) {
      return ((Field) member).get(null);
    }
    if (member instanceof Constructor) {
      return ((Constructor<?>) member).newInstance(arguments);
    }
    return Operation.hasReceiver(member)
        ? ((Method) member).invoke(arguments[0], Arrays.copyOfRange(arguments, 1, arguments.length))
        : ((Method) member).invoke(null, arguments);
  }

  private Member member(String key) throws ClassNotFoundException {
    if (!members.containsKey(key)) {
      Class<?> home = type(key.substring(0, key.indexOf(' ')));
      List<Member> declared = new ArrayList<>();
      Collections.addAll(declared, home.getDeclaredConstructors());
      Collections.addAll(declared, home.getDeclaredMethods());
      Collections.addAll(declared, home.getDeclaredFields());
      for (Member member : declared) {
        if (!member.isSynthetic()) {
          if (home.getClassLoader() == loader) {
            ((AccessibleObject) member).setAccessible(true);
          }
          members.put(Operation.keyOf(member), member);
        }
      }
    }
    return members.get(key);
  }

  private Object[] arguments(DataInput in, List<Object> variables)
      throws IOException, ReflectiveOperationException {
    Object[] arguments = new Object[in.readInt()];
    for (int i = 0; i < arguments.length; i++) {
      arguments[i] = argument(in, variables);
    }
    return arguments;
  }

  private Object argument(DataInput in, List<Object> variables)
      throws IOException, ReflectiveOperationException {
    Argument.Kind kind = KINDS[in.readByte()];
    if (kind == Argument.Kind.VARIABLE) {
      return variables.get((Integer) Values.read(in));
    }
    if (kind == Argument.Kind.LITERAL) {
      Object value = Values.read(in);
      // Equal literals are one object in compiled code, and the subject may compare with ==.
      return value instanceof String ? ((String) value).intern() : value;
    }
    Class<?> type = type(in.readUTF());
    Object[] elements = arguments(in, variables);
    if (kind == Argument.Kind.CLASS) {
      return type;
    }
    if (kind == Argument.Kind.ARRAY) {
      Object array = Array.newInstance(type.getComponentType(), elements.length);
      for (int i = 0; i < elements.length; i++) {
        Array.set(array, i, elements[i]);
      }
      return array;
    }
    if (elements.length == 0) {
      return type.getConstructor().newInstance();
    }
    return Map.class.isAssignableFrom(type)
        ? type.getConstructor(Map.class)
            .newInstance(Collections.singletonMap(elements[0], elements[1]))
        : type.getConstructor(Collection.class).newInstance(Arrays.asList(elements));
  }

  private Class<?> type(String name) throws ClassNotFoundException {
    Class<?> primitive = Values.primitive(name);
    return primitive != null ? primitive : Class.forName(name, false, loader);
  }
}
