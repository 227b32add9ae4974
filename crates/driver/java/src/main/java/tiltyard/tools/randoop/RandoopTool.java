package tiltyard.tools.randoop;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Scanner;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import tiltyard.tools.ExternalGenerator;
import tiltyard.tools.Launch;
import tiltyard.tools.Launch.UsageException;
import tiltyard.tools.Protocol;

/** The Randoop tool: runs Randoop's command line once for each challenge. */
public final class RandoopTool implements Protocol.Generator {
  static final String MAIN = "randoop.main.Main";

  /** With Randoop's default of 5 s, a few endless calls would spend a short budget. */
  private static final int CALL_LIMIT_MILLIS = 1000;

  private static final String TIME_LIMIT = "--time-limit=[1-9][0-9]{0,8}";

  private final File jar;
  private final List<String> userFlags;
  private final int seed;

  private RandoopTool(String[] args) throws UsageException, IOException {
    if (args.length < 2 || !args[0].equals("--jar") || args.length > 2 && !args[2].equals("--")) {
      throw new UsageException("--jar is required, and Randoop's own flags follow --");
    }
    jar = new File(args[1]).getAbsoluteFile();
    userFlags = Arrays.asList(args).subList(Math.min(3, args.length), args.length);
    seed = Launch.seed();
    try (JarFile contents = new JarFile(jar)) {
      if (contents.getEntry(MAIN.replace('.', '/') + ".class") == null) {
        throw new IOException(jar + " has no " + MAIN + "; name randoop-all-VERSION.jar");
      }
    }
  }

  /** Speaks the runtool protocol on standard input and output until the last class is done. */
  public static void serve(String[] args) throws UsageException, IOException, InterruptedException {
    new Protocol(System.in, System.out).serve(Collections.emptyList(), new RandoopTool(args));
  }

  /**
   * Randoop writes its tests only at the end. So if a method ends its JVM, it is started again
   * without that method, for the rest of the budget.
   */
  @Override
  public void generate(List<File> classPath, String className, int budgetSeconds)
      throws IOException, InterruptedException {
    long start = System.nanoTime();
    long deadline = ExternalGenerator.deadline(budgetSeconds);
    // The subject's own files land in the working directory.
    Files.createDirectories(Protocol.DATA.toPath());
    Path fatal = Protocol.DATA.toPath().resolve("fatal-method.txt").toAbsolutePath();
    Set<String> omitted = new LinkedHashSet<>();
    recordDepartures(omitted);
    int limit = budgetSeconds;
    for (String flag : userFlags) {
      if (flag.matches(TIME_LIMIT)) {
        limit = Integer.parseInt(flag.split("=")[1]);
      }
    }
    while (true) {
      long left = limit - TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start);
      List<String> command = new ArrayList<>();
      Collections.addAll(command, Launch.java(), "-ea", "-cp", classPathWith(classPath));
      Collections.addAll(command, WatchedMain.class.getName(), fatal.toString(), "gentests");
      command.addAll(flags(className, Math.max(1, left), omitted));
      ProcessBuilder builder = new ProcessBuilder(command).directory(Protocol.DATA);
      OptionalInt status = ExternalGenerator.runUntil(deadline, builder);

      List<String> noted =
          Files.exists(fatal) ? Files.readAllLines(fatal) : Collections.emptyList();
      Files.deleteIfExists(fatal);
      if (!status.isPresent() || hasTests() || !omitted.addAll(noted)) {
        ExternalGenerator.report("randoop", status);
        return;
      }
      System.err.println("randoop: starting again without " + String.join(", ", omitted));
      recordDepartures(omitted);
    }
  }

  private void recordDepartures(Set<String> omitted) throws IOException {
    List<String> departures = new ArrayList<>();
    if (!omitted.isEmpty()) {
      departures.add("left out, for exiting or never ending: " + String.join(", ", omitted));
    }
    ExternalGenerator.recordDepartures(departures, userFlags);
  }

  private String classPathWith(List<File> subject) {
    List<File> entries = new ArrayList<>(subject);
    entries.add(jar);
    for (String own : System.getProperty("java.class.path").split(File.pathSeparator)) {
      entries.add(new File(own).getAbsoluteFile());
    }
    return ExternalGenerator.join(entries);
  }

  private List<String> flags(String className, long seconds, Set<String> omitted)
      throws IOException {
    List<String> flags = new ArrayList<>();
    boolean isInMillis = mentions("randoop/util/ReflectionExecutor", "call_timeout_millis");
    Collections.addAll(
        flags,
        "--time-limit=" + seconds,
        "--randomseed=" + seed,
        "--junit-output-dir=" + Protocol.TESTS.getAbsolutePath(),
        "--no-error-revealing-tests=true",
        // Without threads, one endless call would cost all the tests.
        "--usethreads=true",
        (isInMillis ? "--call-timeout-millis=" : "--call-timeout=") + CALL_LIMIT_MILLIS);
    int dot = className.lastIndexOf('.');
    if (dot > 0) {
      flags.add("--junit-package-name=" + className.substring(0, dot));
    }
    flags = ExternalGenerator.overridden(flags, userFlags);
    // The user's limit is for all the starts together.
    flags.replaceAll(flag -> flag.matches(TIME_LIMIT) ? "--time-limit=" + seconds : flag);
    // These may be repeated, so the user's come on top.
    flags.add(0, "--testclass=" + className);
    boolean hasHyphen = mentions("randoop/main/GenInputsAbstract", "omit_methods");
    for (String method : omitted) {
      String pattern = "^" + Pattern.quote(method + "(");
      flags.add((hasHyphen ? "--omit-methods=" : "--omitmethods=") + pattern);
    }
    return flags;
  }

  /** Whether one of Randoop's classes has this name in it. Its flags are named after fields. */
  private boolean mentions(String type, String name) throws IOException {
    try (JarFile contents = new JarFile(jar)) {
      ZipEntry entry = contents.getEntry(type + ".class");
      return entry != null
          && new Scanner(contents.getInputStream(entry), "ISO-8859-1").findWithinHorizon(name, 0)
              != null;
    }
  }

  private static boolean hasTests() throws IOException {
    if (!Protocol.TESTS.isDirectory()) {
      return false;
    }
    try (Stream<Path> files = Files.walk(Protocol.TESTS.toPath())) {
      return files.anyMatch(file -> file.toString().endsWith(".java"));
    }
  }
}
