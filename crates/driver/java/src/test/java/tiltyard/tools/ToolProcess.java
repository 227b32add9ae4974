package tiltyard.tools;

import static org.junit.Assert.assertTrue;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The harness's side of the protocol, with a tool in a real process. */
public final class ToolProcess implements AutoCloseable {
  private final Process process;
  private final BufferedReader in;
  private final Path errors;

  /** Runs {@code java ARGUMENTS} in a folder, with the tools on its class path. */
  public ToolProcess(Path folder, String seed, String... arguments) throws IOException {
    Files.createDirectories(folder.resolve("temp/data"));
    Files.createDirectories(folder.resolve("temp/testcases"));
    errors = folder.resolve("errors.txt");
    List<String> command = new ArrayList<>();
    command.addAll(Arrays.asList(Launch.java(), "-XX:TieredStopAtLevel=1", "-cp"));
    command.add(locationOf(Protocol.class) + File.pathSeparator + locationOf(ToolProcess.class));
    command.addAll(Arrays.asList(arguments));
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    builder.environment().put("TILTYARD_SEED", seed);
    process = builder.redirectError(errors.toFile()).start();
    in =
        new BufferedReader(new InputStreamReader(process.getInputStream(), StandardCharsets.UTF_8));
  }

  /** The jar or folder that a class came from. */
  public static File locationOf(Class<?> type) {
    String url = type.getProtectionDomain().getCodeSource().getLocation().toString();
    return new File(URI.create(url));
  }

  public void writeLine(Object... lines) throws IOException {
    for (Object line : lines) {
      process.getOutputStream().write((line + "\n").getBytes(StandardCharsets.UTF_8));
    }
    process.getOutputStream().flush();
  }

  public String readLine() throws IOException {
    return in.readLine();
  }

  public int exitStatus() throws InterruptedException {
    assertTrue("the tool did not end", process.waitFor(30, TimeUnit.SECONDS));
    return process.exitValue();
  }

  public String errors() throws IOException {
    return new String(Files.readAllBytes(errors), StandardCharsets.UTF_8);
  }

  @Override
  public void close() {
    process.destroyForcibly();
  }
}
