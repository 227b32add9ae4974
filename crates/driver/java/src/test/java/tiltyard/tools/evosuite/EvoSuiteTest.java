package tiltyard.tools.evosuite;

import static org.hamcrest.CoreMatchers.containsString;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertThat;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.junit.rules.Timeout;
import tiltyard.entrant.evosuite.EvoSuite;
import tiltyard.tools.ToolProcess;

/** The adapter, around a jar that only echoes its arguments. */
public class EvoSuiteTest {
  @Rule public final TemporaryFolder temporary = new TemporaryFolder();
  @Rule public final Timeout timeout = Timeout.seconds(120);
  private Path folder;

  @Before
  public void findFolder() throws IOException {
    folder = temporary.getRoot().toPath().toRealPath();
  }

  private ToolProcess start(String evoSuiteVersion, String javaVersion, String... flags)
      throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
    manifest.getMainAttributes().putValue("Main-Class", FakeEvoSuite.class.getName());
    manifest.getMainAttributes().putValue("Implementation-Version", evoSuiteVersion);
    String entry = FakeEvoSuite.class.getName().replace('.', '/') + ".class";
    try (JarOutputStream jar =
        new JarOutputStream(Files.newOutputStream(folder.resolve("master.jar")), manifest)) {
      jar.putNextEntry(new JarEntry(entry));
      Files.copy(ToolProcess.locationOf(FakeEvoSuite.class).toPath().resolve(entry), jar);
    }
    return new ToolProcess(
        folder, "7", AsJavaVersion.class.getName(), javaVersion, String.join(" ", flags));
  }

  /** Runs the adapter as if on another version of Java. */
  public static final class AsJavaVersion {
    public static void main(String[] args) {
      System.setProperty("java.specification.version", args[0]);
      EvoSuite.main(("--jar master.jar -- " + args[1]).split(" "));
    }
  }

  @Test
  public void runsTheJarForEachClassAndStopsOneThatOverruns() throws Exception {
    try (ToolProcess tool = start("1.2.0", "11")) {
      tool.writeLine("BENCHMARK", "/src", "/bin", 1, "/lib.jar", 2, 1, "Endless", 60, "a.B");
      String jar = folder.resolve("master.jar").toString();
      for (String line : new String[] {"CLASSPATH", "1", jar, "READY", "READY", "READY", null}) {
        assertEquals(line, tool.readLine());
      }
      assertEquals(0, tool.exitStatus());
      assertThat(tool.errors(), containsString("nearly twice its budget"));
      assertThat(tool.errors(), containsString("-class a.B -projectCP /bin:/lib.jar -seed 7 "));
      assertThat(tool.errors(), containsString("-Dtest_dir=" + folder.resolve("temp/testcases")));
      assertThat(tool.errors(), containsString(" in " + folder.resolve("temp/data")));
    }
  }

  private String commandFor(int budget, String... flags) throws Exception {
    try (ToolProcess tool = start("1.2.0", "11", flags)) {
      tool.writeLine("BENCHMARK", "/src", "/bin", 0, 1, budget, "a.B");
      assertEquals(0, tool.exitStatus());
      return tool.errors();
    }
  }

  @Test
  public void departsFromTheContestSettingsOnlyForShortBudgetsAndTheUsersFlags() throws Exception {
    Path departures = folder.resolve("temp/data/departures.txt");
    String contest = commandFor(30);
    assertThat(contest, containsString("-generateMOSuite -Dalgorithm=DynaMOSA"));
    assertFalse(contest, contest.contains("-Dcriterion") || Files.exists(departures));

    String own = commandFor(29, "-mem", "999", "-seed=5");
    assertThat(own, containsString("-Dcriterion"));
    assertEquals(own.indexOf("-mem"), own.indexOf("-mem 999 -seed=5"));
    assertEquals(own.indexOf("-seed"), own.indexOf("-seed=5"));
    assertEquals("the flags -mem 999 -seed=5", Files.readAllLines(departures).get(1));
  }

  @Test
  public void theSearchGetsWhatTheOtherPhasesLeave() {
    int[][] cases = {
      {30, 22, 21}, {60, 35, 35}, {180, 105, 105}, {900, 600, 600}, {3600, 3000, 3000}
    };
    for (int[] c : cases) {
      List<String> old = ContestSettings.flags(c[0], true);
      assertTrue(old.toString(), old.contains("-Dsearch_budget=" + c[1]));
      List<String> recent = ContestSettings.flags(c[0], false);
      assertTrue(recent.toString(), recent.contains("-Dsearch_budget=" + c[2]));
    }
  }

  @Test
  public void saysHowToGetAJdkThatTheJarCanUse() throws Exception {
    for (String[] c : new String[][] {{"1.0.6", "11", "8"}, {"1.2.0", "17", "8 to 11"}}) {
      try (ToolProcess tool = start(c[0], c[1])) {
        assertEquals(1, tool.exitStatus());
        assertNull(tool.readLine());
        assertThat(tool.errors(), containsString("JDK " + c[2] + ", but this is JDK " + c[1]));
        assertThat(tool.errors(), containsString("openjdk=8"));
        assertThat(tool.errors(), containsString("--java HOME"));
      }
    }
  }

  @Test
  public void refusesAMissingJar() throws Exception {
    try (ToolProcess tool =
        new ToolProcess(folder, "0", EvoSuite.class.getName(), "--jar", "absent.jar")) {
      assertEquals(1, tool.exitStatus());
      assertThat(tool.errors(), containsString("cannot use " + folder.resolve("absent.jar")));
    }
  }

  @Test
  public void phasesFitInTwiceTheBudgetAndEachHasTimeForATest() {
    for (int budget = 10; budget < ContestSettings.LEAST_BUDGET; budget++) {
      ShortSettings p = new ShortSettings(budget);
      int total = p.search + p.minimisation + p.assertions + p.check + p.writing;
      assertTrue("at " + budget + " s: " + total, total >= budget && total <= 2 * budget);
      assertTrue(p.search + 1 >= budget / 4 && p.search <= budget * 0.6);
      assertTrue(
          (budget < 20 || p.minimisation > 3) && p.assertions > 3 && p.check > 3 && p.writing > 3);
    }
  }
}
