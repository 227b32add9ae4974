package tiltyard.tools.evosuite;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import tiltyard.tools.ExternalGenerator;
import tiltyard.tools.Launch;
import tiltyard.tools.Launch.UsageException;
import tiltyard.tools.Protocol;

/** The EvoSuite tool: runs EvoSuite's command line once for each challenge. */
public final class EvoSuiteTool implements Protocol.Generator {
  private final File jar;
  private final File jdk;
  private final int seed;
  private final List<String> userFlags;

  private EvoSuiteTool(File jar, File jdk, int seed, List<String> userFlags) {
    this.jar = jar;
    this.jdk = jdk;
    this.seed = seed;
    this.userFlags = userFlags;
  }

  /** Speaks the runtool protocol on standard input and output until the last class is done. */
  public static void serve(String[] args) throws UsageException, IOException, InterruptedException {
    File jar = null;
    File runtime = null;
    List<String> userFlags = Collections.emptyList();
    for (int i = 0; i < args.length; i++) {
      if (args[i].equals("--jar")) {
        jar = new File(Launch.value(args, i++)).getAbsoluteFile();
      } else if (args[i].equals("--runtime")) {
        runtime = new File(Launch.value(args, i++));
      } else if (args[i].equals("--")) {
        userFlags = Arrays.asList(args).subList(i + 1, args.length);
        break;
      } else {
        throw new UsageException("unknown option " + args[i]);
      }
    }
    if (jar == null) {
      throw new UsageException("--jar is required");
    }
    int seed = Launch.seed();
    if (runtime != null && !runtime.isFile()) {
      throw new IOException("cannot find EvoSuite's runtime jar, " + runtime);
    }
    EvoSuiteTool evoSuite = new EvoSuiteTool(jar, JdkCheck.check(jar), seed, userFlags);
    new Protocol(System.in, System.out)
        .serve(Collections.singletonList(runtime == null ? jar : runtime), evoSuite);
  }

  @Override
  public void generate(List<File> classPath, String className, int budgetSeconds)
      throws IOException, InterruptedException {
    boolean isShort = budgetSeconds < ContestSettings.LEAST_BUDGET;
    List<String> settings =
        isShort
            ? new ShortSettings(budgetSeconds).flags()
            : ContestSettings.flags(budgetSeconds, JdkCheck.isVersionOneZero(jar));
    // EvoSuite puts its reports in its working directory.
    Files.createDirectories(Protocol.DATA.toPath());
    ExternalGenerator.recordDepartures(
        isShort ? Collections.singletonList(ShortSettings.DEPARTURES) : Collections.emptyList(),
        userFlags);
    ProcessBuilder builder =
        new ProcessBuilder(command(classPath, className, settings)).directory(Protocol.DATA);
    // The environment is all that reaches the second JVM, which EvoSuite starts itself.
    Map<String, String> environment = builder.environment();
    environment.put("JAVA_HOME", jdk.getPath());
    environment.merge(
        "PATH", new File(jdk, "bin").getPath(), (rest, bin) -> bin + File.pathSeparator + rest);
    if (isShort) {
      environment.putIfAbsent("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
    }
    ExternalGenerator.run("evosuite", builder, budgetSeconds);
  }

  private List<String> command(List<File> classPath, String className, List<String> settings) {
    List<String> command = new ArrayList<>();
    Collections.addAll(
        command,
        new File(jdk, "bin/java").getPath(),
        "-Xmx512m",
        "-jar",
        jar.getPath(),
        "-class",
        className,
        "-projectCP",
        ExternalGenerator.join(classPath),
        "-seed",
        Integer.toString(seed),
        "-Dtest_dir=" + Protocol.TESTS.getAbsolutePath(),
        "-Dshow_progress=false",
        // Its own report of coverage would run the suite again for each criterion.
        "-Dcoverage=false");
    command.addAll(settings);
    // Of two such flags, EvoSuite takes the first.
    for (String flag : Arrays.asList("-seed", "-mem")) {
      if (userFlags.stream().anyMatch(own -> own.split("=", 2)[0].equals(flag))) {
        int at = command.indexOf(flag);
        command.subList(at, at + 2).clear();
      }
    }
    // It refuses two strategies.
    if (userFlags.stream().anyMatch(own -> own.startsWith("-generate"))) {
      command.removeAll(Arrays.asList("-generateMOSuite", "-Dalgorithm=DynaMOSA"));
    }
    return ExternalGenerator.overridden(command, userFlags);
  }
}
