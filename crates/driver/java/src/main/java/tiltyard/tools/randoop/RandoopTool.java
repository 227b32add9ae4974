package tiltyard.tools.randoop;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.jar.JarFile;
import tiltyard.tools.ExternalGenerator;
import tiltyard.tools.Launch;
import tiltyard.tools.Launch.UsageException;
import tiltyard.tools.Protocol;

/** The Randoop tool: runs Randoop's command line once for each challenge. */
public final class RandoopTool implements Protocol.Generator {
  private static final String MAIN = "randoop.main.Main";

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
        command, Launch.java(), "-ea", "-cp", ExternalGenerator.join(entries), MAIN, "gentests");
    command.addAll(ExternalGenerator.overridden(flags, userFlags));
    // The subject's own files land in the working directory.
    Files.createDirectories(Protocol.DATA.toPath());
    ExternalGenerator.run(
        "randoop", new ProcessBuilder(command).directory(Protocol.DATA), budgetSeconds);
  }
}
