package tiltyard.tools.baseline;

import static org.hamcrest.CoreMatchers.containsString;
import static org.hamcrest.CoreMatchers.not;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertThat;
import static org.junit.Assert.assertTrue;

import java.io.File;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.BeforeClass;
import org.junit.ClassRule;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.junit.rules.Timeout;
import tiltyard.entrant.baseline.Baseline;
import tiltyard.tools.Launch;
import tiltyard.tools.ToolProcess;

/** The whole tool on difficult subjects; what it writes is compiled and run. */
public class BaselineTest {
  @ClassRule public static final TemporaryFolder TEMPORARY = new TemporaryFolder();
  @Rule public final Timeout timeout = Timeout.seconds(180);

  private static Path subjects;

  @BeforeClass
  public static void compileSubjects() throws Exception {
    subjects = TEMPORARY.newFolder("subject classes").toPath();
    URI sources = BaselineTest.class.getResource("/subjects").toURI();
    Javac.compile(Paths.get(sources), subjects.toString(), subjects);
  }

  /**
   * The source of a suite that came in time, compiles, passes and holds each of the patterns. How
   * far a search gets depends on the machine's load, so only that part is tried again with more
   * time.
   */
  private static String suite(String target, int budget, String[] options, String... patterns)
      throws Exception {
    for (int seconds = budget; ; seconds *= 2) {
      Path folder = generate(target, seconds, options);
      StringBuilder source = new StringBuilder();
      for (Path file : Javac.sourcesIn(folder.resolve("temp/testcases"))) {
        source.append(new String(Files.readAllBytes(file), StandardCharsets.UTF_8));
      }
      if (source.length() > 0) {
        compileAndRun(folder);
      }
      List<String> missing = new ArrayList<>(Arrays.asList(patterns));
      missing.removeIf(pattern -> Pattern.compile(pattern).matcher(source).find());
      if (missing.isEmpty()) {
        return source.toString();
      }
      assertTrue("never generated: " + missing, seconds < 4 * budget);
    }
  }

  private static Path generate(String target, int budget, String... options) throws Exception {
    Path folder = TEMPORARY.newFolder().toPath();
    List<String> arguments = new ArrayList<>(Arrays.asList(options));
    arguments.add(0, Baseline.class.getName());
    try (ToolProcess tool = new ToolProcess(folder, "5", arguments.toArray(new String[0]))) {
      tool.writeLine("BENCHMARK", subjects, subjects, 1, subjects, 1);
      assertEquals("READY", tool.readLine());
      long start = System.nanoTime();
      tool.writeLine(budget, target);
      assertEquals(tool.errors(), "READY", tool.readLine());
      long millis = (System.nanoTime() - start) / 1_000_000;
      assertTrue("took " + millis + " ms", millis < budget * 1000L);
      assertNull(tool.readLine());
      assertEquals(0, tool.exitStatus());
    }
    return folder;
  }

  private static void compileAndRun(Path folder) throws Exception {
    Path sources = folder.resolve("temp/testcases");
    Path classes = folder.resolve("classes");
    String classPath =
        String.join(
            File.pathSeparator,
            classes.toString(),
            subjects.toString(),
            ToolProcess.locationOf(Test.class).getPath(),
            ToolProcess.locationOf(org.hamcrest.Matcher.class).getPath());
    Javac.compile(sources, classPath, classes);
    List<String> command = new ArrayList<>(Arrays.asList(Launch.java(), "-cp", classPath));
    command.addAll(Arrays.asList("-XX:TieredStopAtLevel=1", "org.junit.runner.JUnitCore"));
    for (Path file : Javac.sourcesIn(sources)) {
      command.add(sources.relativize(file).toString().replace(".java", "").replace('/', '.'));
    }
    Path log = folder.resolve("junit.txt");
    ProcessBuilder junit = new ProcessBuilder(command).directory(TEMPORARY.newFolder());
    junit.redirectErrorStream(true).redirectOutput(log.toFile()).start().waitFor();
    assertThat(new String(Files.readAllBytes(log), "UTF-8"), containsString("\nOK ("));
  }

  @Test
  public void writesSourceThatCompilesForAwkwardSignatures() throws Exception {
    suite(
        "shop.Awkward",
        3,
        new String[0],
        "@org\\.junit\\.Test",
        "pick\\(\\(Object\\) ",
        "new Awkward\\.Square\\(",
        "Awkward\\.Mode\\.",
        "Double\\.NaN",
        "assertEquals\\(70000, .*length\\(\\)",
        "\"java.io.IOException\", expected",
        "\"open sesame\"");
  }

  @Test
  public void assertsOnlyWhatRepeats() throws Exception {
    String source =
        suite("shop.Fickle", 3, new String[0], "assertEquals\\(.*twice\\(", "\\.year\\(\\)");
    String fickle = "year|elapsed|identity|coin|count|order|folder";
    assertFalse(source, Pattern.compile("assert.*\\.(" + fickle + ")\\(").matcher(source).find());
  }

  @Test
  public void survivesASubjectThatHangsExitsAndPrints() throws Exception {
    String source =
        suite("shop.Hostile", 6, new String[0], "assertEquals\\(.*sum\\(", "\\.chatter\\(");
    assertFalse(source, Pattern.compile("\\.(spin|exit|halt|hoard|ask)\\(").matcher(source).find());
  }

  @Test
  public void canBeWeakenedAndCapped() throws Exception {
    String[] options = {"--no-assertions", "--max-tests", "7"};
    String source = suite("Tally", 2, options, "\\.add\\(", "catch \\(IllegalArgument", "test06");
    assertThat(source, not(containsString("assert")));
    assertThat(source, not(containsString("fail(")));
    assertThat(source, not(containsString("test07")));
  }

  @Test
  public void goesOnAfterClassesThatCannotBeTested() throws Exception {
    try (ToolProcess tool =
        new ToolProcess(TEMPORARY.newFolder().toPath(), "", Baseline.class.getName())) {
      tool.writeLine("BENCHMARK", subjects, subjects, 0, 2, 2, "no.Such", 1, "shop.Hostile$Stuck");
      for (String line : new String[] {"READY", "READY", "READY", null}) {
        assertEquals(line, tool.readLine());
      }
      assertEquals(0, tool.exitStatus());
      assertThat(tool.errors(), containsString("no tests for no.Such"));
    }
  }

  @Test
  public void refusesASeedThatIsTooLarge() throws Exception {
    try (ToolProcess tool =
        new ToolProcess(TEMPORARY.newFolder().toPath(), "2147483648", Baseline.class.getName())) {
      assertEquals(2, tool.exitStatus());
      assertThat(tool.errors(), containsString("TILTYARD_SEED must be"));
    }
  }
}
