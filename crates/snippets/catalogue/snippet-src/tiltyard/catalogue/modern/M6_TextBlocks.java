package tiltyard.catalogue.modern;

import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;
import hu.bme.mit.sette.common.snippets.JavaVersion;

@SetteSnippetContainer(
    category = "M6",
    goal = "Text blocks, and the newer methods of String",
    inputFactoryContainer = M6_TextBlocks_Inputs.class,
    requiredJavaVersion = JavaVersion.JAVA_17)
public final class M6_TextBlocks {
  private M6_TextBlocks() {
    throw new UnsupportedOperationException("Static class");
  }

  /** The constant has several lines and quotes, which a test must escape. */
  @SetteRequiredStatementCoverage(100)
  public static int equalsBlock(String text) {
    String expected =
        """
        {
          "name": "Gawain"
        }
        """;
    if (expected.equals(text)) {
      return 1;
    }
    return 0;
  }

  /** The input must be one line of the constant. */
  @SetteRequiredStatementCoverage(100)
  public static int lineOfBlock(String word) {
    String words =
        """
        pommel
        quillon
        ricasso
        """;
    if (words.lines().anyMatch(word::equals)) {
      return 1;
    }
    return 0;
  }

  /** The input is formatted into a block, and the result is searched. */
  @SetteRequiredStatementCoverage(100)
  public static int formattedBlock(int count) {
    String letter =
        """
        Send %d horses \
        by dawn.
        """
            .formatted(count);
    if (letter.contains(" 250 horses by")) {
      return 1;
    }
    return 0;
  }

  /** Concatenation compiles to invokedynamic, whose constants lie in a recipe. */
  @SetteRequiredStatementCoverage(100)
  public static int concatenated(String name, int number) {
    if ((name + "#" + number).equals("tent#12")) {
      return 1;
    }
    return 0;
  }

  /** White space that strip removes and trim does not. */
  @SetteRequiredStatementCoverage(100)
  public static int unicodeBlank(String text) {
    if (text.isBlank() && !text.trim().isEmpty()) {
      return 1;
    }
    return 0;
  }
}
