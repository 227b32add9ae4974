package tiltyard.tools.baseline;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** Seeded properties of values: on their way into source code, between JVMs, and as paths. */
public class LiteralsTest {
  private static final String AWKWARD = "\\\\\\uu\"'\n\r\t\b\f\0\u007f\u2028\ud800\udc00017a*/";

  @Rule public final TemporaryFolder temporary = new TemporaryFolder();

  private static List<Object> values(Random random) {
    List<Object> values = new ArrayList<>();
    Collections.addAll(values, null, true, Long.MIN_VALUE, Integer.MIN_VALUE, Double.MIN_VALUE);
    Collections.addAll(values, -0.0, -0.0f, Float.NaN, Double.NaN, 1 / 0.0, -1 / 0.0f);
    values.add(new String[] {null, "\\u0022"});
    values.add(new byte[0]);
    for (int i = 0; i < 200; i++) {
      char[] text = new char[random.nextInt(16)];
      for (int j = 0; j < text.length; j++) {
        text[j] = character(random);
      }
      long bits = random.nextLong();
      Collections.addAll(values, new String(text), character(random), bits, (int) bits);
      Collections.addAll(values, (short) bits, (byte) bits, Double.longBitsToDouble(bits));
      values.add(Float.intBitsToFloat((int) bits));
      values.add(text);
    }
    return values;
  }

  private static char character(Random random) {
    return random.nextInt(4) == 0
        ? (char) random.nextInt()
        : AWKWARD.charAt(random.nextInt(AWKWARD.length()));
  }

  @Test
  public void theCompilerReadsBackEveryValue() throws Exception {
    List<Object> values = values(new Random(1));
    Literals literals = new Literals(new TypeNames("", name -> false));
    StringBuilder source = new StringBuilder("public class V { public static Object[] all = {\n");
    values.forEach(value -> source.append(literals.boxed(value)).append(",\n"));
    assertTrue(source.chars().allMatch(c -> c == '\n' || c >= ' ' && c <= '~'));
    Path folder = temporary.getRoot().toPath();
    Files.write(folder.resolve("V.java"), (source + "};}").getBytes(StandardCharsets.US_ASCII));
    Javac.compile(folder, folder.toString(), folder);
    try (URLClassLoader loader = new URLClassLoader(new URL[] {folder.toUri().toURL()})) {
      Object[] compiled = (Object[]) loader.loadClass("V").getField("all").get(null);
      assertArrayEquals(values.toArray(), compiled);
    }
  }

  @Test
  public void everyValueSurvivesThePipe() throws Exception {
    for (Object value : values(new Random(2))) {
      Object received = Outcome.decode(new Outcome(Outcome.Kind.VALUE, value).encode()).value;
      assertArrayEquals(new Object[] {value}, new Object[] {received});
    }
  }

  @Test
  public void noStringIsAPathOutsideTheWorkingDirectory() {
    ScalarChooser scalars = new ScalarChooser(new Random(3), Collections.emptyList());
    for (String unsafe : Arrays.asList("/", "/x/y", "..", "../x", "~", "file:x", "x://y")) {
      scalars.add(unsafe);
      scalars.learn(unsafe);
    }
    Path scratch = Paths.get("/scratch");
    List<Object> nearby = Arrays.asList("a/b", ".");
    for (int i = 0; i < 50_000; i++) {
      String text = (String) scalars.next(String.class, nearby, false);
      String path = text.trim().replaceAll("[^ -~]", "_");
      assertTrue(text, scratch.resolve(path).normalize().startsWith(scratch));
      assertFalse(text, path.startsWith("~") || path.contains("://") || path.contains("file:"));
    }
  }
}
