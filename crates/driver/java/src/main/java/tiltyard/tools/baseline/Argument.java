package tiltyard.tools.baseline;

import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;

/** An expression that is handed to an operation. It runs none of the subject's operations. */
final class Argument {
  enum Kind {
    /** A scalar or null. */
    LITERAL,
    /** The result of an earlier step. */
    VARIABLE,
    /** A class literal. */
    CLASS,
    ARRAY,
    /** One of the {@link Containers}; a map's elements are a key and its value, or none. */
    CONTAINER
  }

  final Kind kind;

  /** The class that a class literal, array or container names. */
  final Class<?> type;

  /** A literal's value, or a variable's step. */
  final Object value;

  final List<Argument> elements;

  private Argument(Kind kind, Class<?> type, Object value, List<Argument> elements) {
    this.kind = kind;
    this.type = type;
    this.value = value;
    this.elements = elements;
  }

  static Argument literal(Object value) {
    return new Argument(Kind.LITERAL, null, value, Collections.emptyList());
  }

  static Argument variable(int step) {
    return new Argument(Kind.VARIABLE, null, step, Collections.emptyList());
  }

  static Argument classLiteral(Class<?> type) {
    return new Argument(Kind.CLASS, type, null, Collections.emptyList());
  }

  /** An array or a container. */
  static Argument filled(Class<?> type, List<Argument> elements) {
    return new Argument(type.isArray() ? Kind.ARRAY : Kind.CONTAINER, type, null, elements);
  }

  int step() {
    return (Integer) value;
  }

  /** The same expression in a sequence that has {@code offset} more steps in front. */
  Argument shifted(int offset) {
    if (kind == Kind.VARIABLE) {
      return variable(step() + offset);
    }
    return elements.isEmpty() ? this : filled(type, shifted(elements, offset));
  }

  static List<Argument> shifted(List<Argument> arguments, int offset) {
    List<Argument> shifted = new ArrayList<>(arguments.size());
    for (Argument argument : arguments) {
      shifted.add(argument.shifted(offset));
    }
    return shifted;
  }

  /** Visits this expression and all that it holds. */
  void walk(Consumer<Argument> visitor) {
    visitor.accept(this);
    for (Argument element : elements) {
      element.walk(visitor);
    }
  }

  /** Writes what {@link Interpreter} reads. */
  void write(DataOutput out) throws IOException {
    out.writeByte(kind.ordinal());
    if (type == null) {
      Values.write(out, value);
      return;
    }
    out.writeUTF(type.getName());
    out.writeInt(elements.size());
    for (Argument element : elements) {
      element.write(out);
    }
  }
}
