package tiltyard.catalogue.library;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;
import java.time.LocalDate;

public final class LO_Other_Inputs {
  private LO_Other_Inputs() {}

  public static SnippetInputContainer matchesPattern() {
    return new SnippetInputContainer(1).addByParameters("AB-1234-zy").addByParameters("");
  }

  public static SnippetInputContainer leapDay() {
    return new SnippetInputContainer(1)
        .addByParameters(LocalDate.of(2024, 2, 29))
        .addByParameters(LocalDate.of(2024, 3, 1));
  }

  public static SnippetInputContainer parsedUuid() {
    return new SnippetInputContainer(1)
        .addByParameters("00000000-0000-4000-8000-000000000000")
        .addByParameters("00000000-0000-1000-8000-000000000000")
        .addByParameters("x");
  }

  public static SnippetInputContainer digestByte() {
    return new SnippetInputContainer(1).addByParameters(286).addByParameters(0);
  }
}
