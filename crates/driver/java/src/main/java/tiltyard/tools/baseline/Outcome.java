package tiltyard.tools.baseline;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Base64;
import java.util.Objects;

/** What one step gave, in a form that can cross between JVMs and become an assertion. */
final class Outcome {
  enum Kind {
    /** Null, or the result of a void method. */
    NULL,
    /** A plain value. */
    VALUE,
    /** One of the JDK's objects, known by its {@code toString()}. */
    TEXT,
    /** An enum constant, known by its name. */
    CONSTANT,
    /** Things that are too long or too varied to spell out, known by their sizes. */
    STRING_LENGTH,
    ARRAY_LENGTH,
    COLLECTION_SIZE,
    MAP_SIZE,
    /** Text that seems to hold an identity hash. */
    OPAQUE,
    /** Any other object. */
    OBJECT,
    /** An exception; the value is the place that threw it. */
    THROWN,
    /** Nothing that a test may do: an {@code Error}, reading input, flooding the output. */
    REJECTED,
    /** The step was slow, or ran out of memory. */
    COSTLY,
    /** The step hung or ended its JVM. */
    FATAL
  }

  private static final Kind[] KINDS = Kind.values();

  final Kind kind;

  /** The class of an exception or of one of the subject's objects; otherwise empty. */
  final String className;

  final Object value;

  Outcome(Kind kind, String className, Object value) {
    this.kind = kind;
    this.className = className;
    this.value = value;
  }

  Outcome(Kind kind, Object value) {
    this(kind, "", value);
  }

  /** Whether the next step can run. */
  boolean returned() {
    return kind.compareTo(Kind.THROWN) < 0;
  }

  /** Whether a test may hold the step. */
  boolean usable() {
    return kind.compareTo(Kind.THROWN) <= 0;
  }

  /** Whether a test without assertions, with its casts and its catch clause, fares the same. */
  boolean sameControlFlow(Outcome other) {
    return returned() == other.returned() && className.equals(other.className);
  }

  /** Whether an assertion of this outcome holds for the other, given the same control flow. */
  boolean holdsFor(Outcome other) {
    return kind == Kind.OPAQUE
        || kind == Kind.THROWN
        || kind == other.kind && Objects.deepEquals(value, other.value);
  }

  /** One line of ASCII. */
  String encode() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    out.writeByte(kind.ordinal());
    out.writeUTF(className);
    Values.write(out, value);
    return Base64.getEncoder().encodeToString(bytes.toByteArray());
  }

  static Outcome decode(String line) throws IOException {
    byte[] bytes = Base64.getDecoder().decode(line);
    DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes));
    return new Outcome(KINDS[in.readByte()], in.readUTF(), Values.read(in));
  }
}
