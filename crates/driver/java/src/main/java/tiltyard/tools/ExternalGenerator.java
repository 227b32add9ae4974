package tiltyard.tools;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** Runs another generator's command line for one challenge. */
public final class ExternalGenerator {
  private ExternalGenerator() {}

  /** The entries as one class path. */
  public static String join(List<File> entries) {
    return entries.stream().map(File::getPath).collect(Collectors.joining(File.pathSeparator));
  }

  /** Our flags of the form NAME=VALUE, but for those that the user sets, and then the user's. */
  public static List<String> overridden(List<String> ours, List<String> users) {
    List<String> flags = new ArrayList<>(ours);
    for (String flag : users) {
      String name = flag.split("=", 2)[0] + "=";
      flags.removeIf(our -> our.startsWith(name));
    }
    flags.addAll(users);
    return flags;
  }

  /** Tells the harness how a run departs from the tool's usual settings, if it does. */
  public static void recordDepartures(List<String> ours, List<String> userFlags)
      throws IOException {
    List<String> departures = new ArrayList<>(ours);
    if (!userFlags.isEmpty()) {
      departures.add("the flags " + String.join(" ", userFlags));
    }
    if (!departures.isEmpty()) {
      Files.write(Protocol.DATA.toPath().resolve("departures.txt"), departures);
    }
  }

  /** Runs it to its end or to nearly twice the budget, with its output on our standard error. */
  public static void run(String name, ProcessBuilder builder, int budgetSeconds)
      throws IOException, InterruptedException {
    report(name, runUntil(deadline(budgetSeconds), builder));
  }

  /**
   * Just before the harness would stop us, so that the classes that follow still get their turn.
   */
  public static long deadline(int budgetSeconds) {
    return System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(budgetSeconds * 1950L);
  }

  /** Says what went wrong, given the result of {@link #runUntil}. */
  public static void report(String name, OptionalInt status) {
    if (!status.isPresent()) {
      System.err.println(name + ": stopped, having used nearly twice its budget");
    } else if (status.getAsInt() != 0) {
      System.err.println(name + ": ended with status " + status.getAsInt());
    }
  }

  /** Returns its exit status, or none if it was stopped at the deadline. */
  public static OptionalInt runUntil(long deadline, ProcessBuilder builder)
      throws IOException, InterruptedException {
    Process process = builder.redirectErrorStream(true).start();
    process.getOutputStream().close();
    Thread relay = new Thread(() -> relay(process.getInputStream()));
    relay.setDaemon(true);
    relay.start();
    boolean hasEnded = process.waitFor(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
    if (!hasEnded) {
      // Gently first: on its way out, EvoSuite's master ends its client.
      process.destroy();
      if (!process.waitFor(2, TimeUnit.SECONDS)) {
        process.destroyForcibly();
      }
    }
    relay.join(200);
    return hasEnded ? OptionalInt.of(process.exitValue()) : OptionalInt.empty();
  }

  private static void relay(InputStream output) {
    byte[] buffer = new byte[4096];
    try {
      for (int n; (n = output.read(buffer)) >= 0; ) {
        System.err.write(buffer, 0, n);
      }
    } catch (IOException e) {
      // The pipe closes when the process is stopped.
    }
  }
}
