package tiltyard.tools.evosuite;

import static org.hamcrest.CoreMatchers.containsString;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertThat;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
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

  private ToolProcess start(String evoSuiteVersion, String javaVersion) throws IOException {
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
    return new ToolProcess(folder, "7", AsJavaVersion.class.getName(), javaVersion);
  }

  /** Runs the adapter as if on another version of Java. */
  public static final class AsJavaVersion {
    public static void main(String[] args) {
      System.setProperty("java.specification.version", args[0]);
      EvoSuite.main(new String[] {"--jar", "master.jar"});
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
    for (int budget = 10; budget <= 3600; budget++) {
      Phases p = new Phases(budget);
      int total = p.search + p.minimisation + p.assertions + p.check + p.writing;
      assertTrue("at " + budget + " s: " + total, total >= budget && total <= 2 * budget);
      assertTrue(p.search + 1 >= budget / 4 && p.search <= budget * 0.6);
      assertTrue(
          (budget < 20 || p.minimisation > 3) && p.assertions > 3 && p.check > 3 && p.writing > 3);
    }
  }
}
