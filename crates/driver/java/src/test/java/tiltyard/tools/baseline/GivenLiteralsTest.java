package tiltyard.tools.baseline;

import static org.junit.Assert.assertEquals;

import java.util.Arrays;
import java.util.Collections;
import org.junit.Test;

/** Reading the literals of given tests. */
public class GivenLiteralsTest {
  @Test
  public void findsEveryKindOfLiteralAndNothingInCommentsOrNames() {
    String source =
        "/* 1 \"a\" */ int test07() { // 2\n"
            + " f(\"a\\n\\\"//\\u00e9\\101\", '\\'', -5, 1_000L, 0xffffffff, 0b11, 010, 0,"
            + " 2.5e-1, .5f, 9z, \"\"); }";
    assertEquals(
        Arrays.<Object>asList("a\n\"//\u00e9A", "'", -5L, 1000L, -1L, 3L, 8L, 0L, 0.25, 0.5, ""),
        GivenLiterals.literals(source));
  }

  @Test
  public void longCommentsAndStringsDoNotExhaustTheStack() {
    String filler = String.join("", Collections.nCopies(200_000, "a*\\t"));
    assertEquals(2, GivenLiterals.literals("/*" + filler + "*/ \"" + filler + "\" 7").size());
  }
}
