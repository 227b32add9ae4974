package tiltyard.tools.baseline;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;

/** Erasure of reflected types. */
final class Types {
  private Types() {}

  static Class<?> erase(Type type) {
    if (type instanceof ParameterizedType) {
      return erase(((ParameterizedType) type).getRawType());
    }
    if (type instanceof GenericArrayType) {
      return arrayOf(erase(((GenericArrayType) type).getGenericComponentType()));
    }
    if (type instanceof Class) {
      return (Class<?>) type;
    }
    try {
      return type instanceof TypeVariable
          ? erase(((TypeVariable<?>) type).getBounds()[0])
          : erase(((WildcardType) type).getUpperBounds()[0]);
    } catch (TypeNotPresentException | LinkageError e) {
      // Bounds are resolved late, and may name a class that is missing.
      return Object.class;
    }
  }

  /** The erasure of a type's argument; {@code Object} if the type is raw. */
  static Class<?> argument(Type type, int index) {
    return type instanceof ParameterizedType
        ? erase(((ParameterizedType) type).getActualTypeArguments()[index])
        : Object.class;
  }

  static Class<?> arrayOf(Class<?> component) {
    return Array.newInstance(component, 0).getClass();
  }

  static Class<?> resultOf(Member member) {
    if (member instanceof Field) {
      return ((Field) member).getType();
    }
    return member instanceof Method
        ? ((Method) member).getReturnType()
        : member.getDeclaringClass();
  }
}
