package tiltyard.catalogue.library;

import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;
import hu.bme.mit.sette.common.snippets.JavaVersion;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.LocalDate;
import java.util.UUID;

@SetteSnippetContainer(
    category = "LO",
    goal = "Regular expressions, dates and other parts of the library",
    inputFactoryContainer = LO_Other_Inputs.class,
    requiredJavaVersion = JavaVersion.JAVA_8)
public final class LO_Other {
  private LO_Other() {
    throw new UnsupportedOperationException("Static class");
  }

  /** The string must match a regular expression. */
  @SetteRequiredStatementCoverage(100)
  public static int matchesPattern(String text) {
    if (text.matches("[A-Z]{2}-\\d{4}-[xyz]+")) {
      return 1;
    }
    return 0;
  }

  /** One date in 1,461, from a class without a public constructor. */
  @SetteRequiredStatementCoverage(100)
  public static int leapDay(LocalDate date) {
    if (date.getMonthValue() == 2 && date.getDayOfMonth() == 29) {
      return 1;
    }
    return 0;
  }

  /** The string must have the form of a UUID, which only the library's parser knows. */
  @SetteRequiredStatementCoverage(100)
  public static int parsedUuid(String text) {
    try {
      if (UUID.fromString(text).version() == 4) {
        return 1;
      }
      return 0;
    } catch (IllegalArgumentException e) {
      return -1;
    }
  }

  /** The first byte of a digest: one input in 256 does, and none is nearer than another. */
  @SetteRequiredStatementCoverage(100)
  public static int digestByte(int x) throws NoSuchAlgorithmException {
    byte[] text = Integer.toString(x).getBytes(StandardCharsets.UTF_8);
    if (MessageDigest.getInstance("SHA-256").digest(text)[0] == 0) {
      return 1;
    }
    return 0;
  }
}
