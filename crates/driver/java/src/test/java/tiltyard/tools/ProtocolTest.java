package tiltyard.tools;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.fail;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.junit.Test;

/** The tool's side of the conversation. */
public class ProtocolTest {
  private final List<String> challenges = new ArrayList<>();

  private String converse(String input, File... extra) throws Exception {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    new Protocol(new ByteArrayInputStream(input.getBytes(StandardCharsets.UTF_8)), out)
        .serve(
            Arrays.asList(extra),
            (classPath, name, budget) -> challenges.add(name + " " + budget + " " + classPath));
    return out.toString("UTF-8");
  }

  @Test
  public void namesItsClassPathWhenThereAreNoClasses() throws Exception {
    File jar = new File("lib/runtime.jar");
    assertEquals(
        "CLASSPATH\n1\n" + jar.getAbsolutePath() + "\nREADY\n",
        converse("BENCHMARK\n/src\n/bin\n0\n0\n", jar));
    assertEquals(Collections.emptyList(), challenges);
  }

  @Test
  public void answersEachChallenge() throws Exception {
    assertEquals(
        "READY\nREADY\nREADY\n",
        converse("BENCHMARK \r\n/src\n/bin\n2\n/a b.jar\r\n/bin\n2\n10\na.A\r\n20\nB\n"));
    assertEquals(Arrays.asList("a.A 10 [/bin, /a b.jar]", "B 20 [/bin, /a b.jar]"), challenges);
  }

  @Test
  public void saysWhatItExpected() throws Exception {
    String[][] cases = {
      {"HELLO\n", "expected BENCHMARK, but got \"HELLO\""},
      {"BENCHMARK\n/s\n/b\n-1\n", "expected the number of class path entries, but got \"-1\""},
      {"BENCHMARK\n/s\n/b\n0\n1\n5\n", "expected a class name, but the input ended"}
    };
    for (String[] c : cases) {
      try {
        converse(c[0]);
        fail("accepted " + c[0]);
      } catch (IOException e) {
        assertEquals(c[1], e.getMessage());
      }
    }
  }
}
