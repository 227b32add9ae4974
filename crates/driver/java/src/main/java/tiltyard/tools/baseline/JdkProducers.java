package tiltyard.tools.baseline;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.Reader;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.Writer;
import java.lang.reflect.Member;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.StandardCharsets;
import java.text.ParsePosition;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Properties;
import java.util.Random;
import java.util.TimeZone;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * The ways in which tests make the JDK's objects. A fixed list keeps them to the API of Java 8, and
 * away from constructors that open files or sockets or read the clock.
 */
final class JdkProducers {
  private JdkProducers() {}

  static List<Member> all() {
    try {
      return Arrays.<Member>asList(
          StringBuilder.class.getConstructor(String.class),
          StringBuffer.class.getConstructor(String.class),
          StringReader.class.getConstructor(String.class),
          BufferedReader.class.getConstructor(Reader.class),
          StringWriter.class.getConstructor(),
          PrintWriter.class.getConstructor(Writer.class),
          ByteArrayInputStream.class.getConstructor(byte[].class),
          ByteArrayOutputStream.class.getConstructor(),
          DataInputStream.class.getConstructor(InputStream.class),
          DataOutputStream.class.getConstructor(OutputStream.class),
          PrintStream.class.getConstructor(OutputStream.class),
          File.class.getConstructor(String.class),
          File.class.getMethod("toPath"),
          ByteBuffer.class.getMethod("wrap", byte[].class),
          CharBuffer.class.getMethod("wrap", char[].class),
          StandardCharsets.class.getField("UTF_8"),
          StandardCharsets.class.getField("ISO_8859_1"),
          BigInteger.class.getMethod("valueOf", long.class),
          BigDecimal.class.getMethod("valueOf", double.class),
          Locale.class.getField("US"),
          Locale.class.getField("GERMANY"),
          Locale.class.getField("ROOT"),
          Date.class.getConstructor(long.class),
          GregorianCalendar.class.getConstructor(int.class, int.class, int.class),
          TimeZone.class.getMethod("getTimeZone", String.class),
          ZoneOffset.class.getField("UTC"),
          Duration.class.getMethod("ofMillis", long.class),
          Instant.class.getMethod("ofEpochMilli", long.class),
          LocalDate.class.getMethod("ofEpochDay", long.class),
          ParsePosition.class.getConstructor(int.class),
          Pattern.class.getMethod("compile", String.class),
          Random.class.getConstructor(long.class),
          UUID.class.getConstructor(long.class, long.class),
          BitSet.class.getMethod("valueOf", byte[].class),
          Properties.class.getConstructor(),
          Optional.class.getMethod("ofNullable", Object.class),
          ArrayList.class.getMethod("iterator"),
          Collections.class.getMethod("reverseOrder"),
          Function.class.getMethod("identity"),
          IOException.class.getConstructor(String.class),
          IllegalStateException.class.getConstructor(String.class));
    } catch (ReflectiveOperationException e) {
      throw new AssertionError("missing from this JDK", e);
    }
  }
}
