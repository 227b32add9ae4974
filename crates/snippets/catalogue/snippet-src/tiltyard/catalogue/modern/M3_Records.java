package tiltyard.catalogue.modern;

import hu.bme.mit.sette.common.annotations.SetteIncludeCoverage;
import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;
import hu.bme.mit.sette.common.snippets.JavaVersion;

@SetteSnippetContainer(
    category = "M3",
    goal = "Records",
    inputFactoryContainer = M3_Records_Inputs.class,
    requiredJavaVersion = JavaVersion.JAVA_17)
public final class M3_Records {
  private M3_Records() {
    throw new UnsupportedOperationException("Static class");
  }

  /** A record must be made, with related components. */
  @SetteRequiredStatementCoverage(100)
  public static int components(Span span) {
    if (span.to() - span.from() == 48) {
      return 1;
    }
    return 0;
  }

  /** The lines of a compact constructor count, and it refuses some values. */
  @SetteRequiredStatementCoverage(100)
  @SetteIncludeCoverage(classes = Span.class, methods = "Span(int, int)")
  public static int compactConstructor(int from, int to) {
    return new Span(from, to).to();
  }

  /** A record's equals is made at run time by invokedynamic. */
  @SetteRequiredStatementCoverage(100)
  public static int generatedEquals(Span span) {
    if (new Span(14, 92).equals(span)) {
      return 1;
    }
    return 0;
  }

  /** A generic record that holds another record. */
  @SetteRequiredStatementCoverage(100)
  public static int nestedRecord(Labelled<Span> labelled) {
    if (labelled.label().isEmpty() && labelled.value().from() < -5) {
      return 1;
    }
    return 0;
  }

  /** The record is declared inside the method. */
  @SetteRequiredStatementCoverage(100)
  public static int localRecord(int width, int height) {
    record Size(int width, int height) {
      boolean isGolden() {
        return width == 89 && height == 55;
      }
    }
    if (new Size(width, height).isGolden()) {
      return 1;
    }
    return 0;
  }
}
