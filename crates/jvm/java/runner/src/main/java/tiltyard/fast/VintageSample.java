package tiltyard.fast;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNotNull;
import static org.junit.Assert.assertTrue;

import java.util.Collections;
import java.util.HashMap;
import org.junit.After;
import org.junit.Before;
import org.junit.Test;

/** What {@link WarmUp} gives to JUnit 4: the usual kinds of test, of which some fail. */
public class VintageSample {
  static final Object[] STATE = {new HashMap<>(Collections.singletonMap("key", 1)), new int[20]};

  private String text;

  @Before
  public void setUp() {
    text = "text";
  }

  @After
  public void tearDown() {
    text = null;
  }

  @Test
  public void testEquals() {
    assertEquals("text", text);
    assertEquals(4, text.length());
  }

  @Test
  public void testTrue() {
    assertTrue(text + " is empty", !text.isEmpty());
  }

  @Test(timeout = 60_000)
  public void testWithTimeLimit() {
    assertNotNull(text);
  }

  @Test(expected = NumberFormatException.class)
  public void testThrows() {
    Integer.parseInt(text);
  }

  @Test
  public void testFailsOnText() {
    assertEquals("other", text);
  }

  @Test(timeout = 60_000)
  public void testFailsOnNumber() {
    assertEquals(5, text.length());
  }
}
