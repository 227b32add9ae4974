package tiltyard.tools.baseline;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import tiltyard.tools.Launch;
import tiltyard.tools.Protocol;

/**
 * One {@link Worker} process. Threads read and write its pipes, so that no call here waits
 * unbounded.
 */
final class WorkerProcess {
  private static final Outcome GONE = new Outcome(Outcome.Kind.FATAL, null);

  private static final Outcome LOADING = new Outcome(Outcome.Kind.NULL, null);

  /** Bounds the wait for a subject that loads classes without end. */
  private static final int MOST_EXTENSIONS = 40;

  private final Process process;
  private final Thread sender;
  private final BlockingQueue<byte[]> requests = new LinkedBlockingQueue<>();
  private final BlockingQueue<Outcome> answers = new LinkedBlockingQueue<>();

  /** With {@code unusual}, all identity hashes are equal and the environment is empty. */
  WorkerProcess(boolean unusual) throws IOException {
    File scratch = scratch();
    List<String> command = new ArrayList<>();
    Collections.addAll(
        command,
        Launch.java(),
        "-XX:+IgnoreUnrecognizedVMOptions",
        // Well below the heap of a measurement, so that what fits here fits there.
        "-Xmx192m",
        "-XX:+UseSerialGC",
        "-XX:TieredStopAtLevel=1",
        "-XX:+PerfDisableSharedMem",
        "-XX:-OmitStackTraceInFastThrow",
        "-ea",
        "-Dfile.encoding=UTF-8",
        "-Duser.language=en",
        "-Duser.country=US",
        "-Duser.timezone=UTC",
        "-Djava.awt.headless=true",
        "-Duser.home=" + scratch,
        "-Djava.io.tmpdir=" + scratch);
    if (unusual) {
      Collections.addAll(command, "-XX:+UnlockExperimentalVMOptions", "-XX:hashCode=2");
    }
    Collections.addAll(command, "-cp", ownClassPath(), Worker.class.getName());
    ProcessBuilder builder = new ProcessBuilder(command).directory(scratch);
    if (unusual) {
      // The JVM needs the locale to decode file names, and may need the path to its libraries.
      builder.environment().keySet().removeIf(name -> !name.matches("LANG|LC_.*|(DY)?LD_.*"));
    }
    process = builder.redirectErrorStream(true).start();
    sender = daemon(this::transmit);
    daemon(this::receive);
  }

  /** A new folder for each JVM also exposes results that hold the working directory. */
  private static File scratch() throws IOException {
    Files.createDirectories(Protocol.DATA.toPath());
    for (int n = 0; ; n++) {
      File folder = new File(Protocol.DATA, "scratch" + n).getAbsoluteFile();
      if (!folder.exists()) {
        return Files.createDirectory(folder.toPath()).toFile();
      }
    }
  }

  private static String ownClassPath() throws IOException {
    try {
      return new File(Worker.class.getProtectionDomain().getCodeSource().getLocation().toURI())
          .getPath();
    } catch (URISyntaxException e) {
      throw new IOException("cannot find the tool's own jar", e);
    }
  }

  private static Thread daemon(Runnable job) {
    Thread thread = new Thread(job);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  void send(byte[] bytes) {
    requests.add(bytes);
  }

  /** The next answer; {@code FATAL} if the process has ended or stays silent for that long. */
  Outcome await(long callLimitMillis, Deadline deadline) throws InterruptedException {
    long limit = callLimitMillis;
    for (int extensions = 0; ; extensions++) {
      Deadline callLimit = new Deadline(limit);
      Outcome answer = answers.poll(Math.min(limit, deadline.millisLeft()), TimeUnit.MILLISECONDS);
      if (answer != LOADING) {
        return answer == null ? GONE : answer;
      }
      limit = extensions < MOST_EXTENSIONS ? callLimitMillis : callLimit.millisLeft();
    }
  }

  void kill() {
    sender.interrupt();
    // Not here: the JDK also closes the pipes, which waits for a write that is under way.
    daemon(process::destroyForcibly);
  }

  private void transmit() {
    try (OutputStream out = process.getOutputStream()) {
      while (true) {
        out.write(requests.take());
        out.flush();
      }
    } catch (IOException | InterruptedException e) {
      // The process is gone or about to go, which the receiving thread reports.
    }
  }

  private void receive() {
    try (BufferedReader in =
        new BufferedReader(
            new InputStreamReader(process.getInputStream(), StandardCharsets.ISO_8859_1))) {
      for (String line; (line = in.readLine()) != null; ) {
        int mark = line.lastIndexOf(Worker.MARK);
        if (line.endsWith(Worker.LOADING)) {
          answers.add(LOADING);
        } else if (mark >= 0) {
          answers.add(Outcome.decode(line.substring(mark + Worker.MARK.length())));
        }
      }
    } catch (IOException | RuntimeException e) {
      // A garbled answer is as bad as none.
    } finally {
      answers.add(GONE);
    }
  }
}
