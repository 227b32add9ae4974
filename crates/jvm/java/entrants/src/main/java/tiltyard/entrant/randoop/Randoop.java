package tiltyard.entrant.randoop;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.jar.JarFile;
import tiltyard.entrant.Delegate;
import tiltyard.entrant.Launch;
import tiltyard.entrant.Launch.UsageException;
import tiltyard.entrant.Protocol;

/** The Randoop entrant: runs Randoop's command line once for each challenge. */
public final class Randoop implements Protocol.Generator {
  private static final String MAIN = "randoop.main.Main";

  private final File jar;
  private final List<String> own;
  private final int seed;

  private Randoop(String[] args) throws UsageException, IOException {
    if (args.length < 2 || !args[0].equals("--jar") || args.length > 2 && !args[2].equals("--")) {
      throw new UsageException("--jar is required, and Randoop's own flags follow --");
    }
    jar = new File(args[1]).getAbsoluteFile();
    own = Arrays.asList(args).subList(Math.min(3, args.length), args.length);
    seed = Launch.seed();
    try (JarFile contents = new JarFile(jar)) {
      if (contents.getEntry(MAIN.replace('.', '/') + ".class") == null) {
        throw new IOException(jar + " has no " + MAIN + "; name randoop-all-VERSION.jar");
      }
    }
  }

  public static void main(String[] args) {
    Launch.run(
        "randoop",
        "--jar JAR [-- FLAG...]",
        () ->
            new Protocol(System.in, System.out).serve(Collections.emptyList(), new Randoop(args)));
  }

  @Override
  public void generate(List<File> classPath, String className, int budgetSeconds)
      throws IOException, InterruptedException {
    List<File> entries = new ArrayList<>(classPath);
    entries.add(jar);
    List<String> flags = new ArrayList<>();
    Collections.addAll(
        flags,
        "--testclass=" + className,
        "--time-limit=" + budgetSeconds,
        "--randomseed=" + seed,
        "--junit-output-dir=" + Protocol.TESTS.getAbsolutePath(),
        "--no-error-revealing-tests=true",
        "--flaky-test-behavior=DISCARD");
    int dot = className.lastIndexOf('.');
    if (dot > 0) {
      flags.add("--junit-package-name=" + className.substring(0, dot));
    }
    List<String> command = new ArrayList<>();
    Collections.addAll(
        command, Launch.java(), "-ea", "-cp", Delegate.join(entries), MAIN, "gentests");
    command.addAll(Delegate.overridden(flags, own));
    // The subject's own files land in the working directory.
    Files.createDirectories(Protocol.DATA.toPath());
    Delegate.run("randoop", new ProcessBuilder(command).directory(Protocol.DATA), budgetSeconds);
  }
}
