package tiltyard.fast;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What {@link WarmUp} gives to JUnit 5: the usual kinds of test, of which some fail. */
class JupiterSample {
  private String text;

  static Stream<String> texts() {
    return Stream.of("text", "other");
  }

  @BeforeEach
  void setUp() {
    text = "text";
  }

  @AfterEach
  void tearDown() {
    text = null;
  }

  @Test
  void testEquals() {
    assertEquals("text", text);
    assertEquals(4, text.length());
  }

  @Test
  void testArrays() {
    assertArrayEquals(text.toCharArray(), new char[] {'t', 'e', 'x', 't'});
  }

  @Test
  void testThrows() {
    assertThrows(NumberFormatException.class, () -> Integer.parseInt(text));
  }

  @Test
  @Timeout(60)
  void testWithTimeLimit() {
    assertFalse(text.isEmpty());
  }

  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void testInThread() {
    assertFalse(text.isEmpty());
  }

  @ParameterizedTest
  @MethodSource("texts")
  void testCases(String expected) {
    assertEquals(expected, text);
  }

  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void testFailsInThread() {
    assertNull(text);
  }

  @Test
  void testFailsToThrow() {
    assertThrows(NumberFormatException.class, () -> text.length());
  }
}
