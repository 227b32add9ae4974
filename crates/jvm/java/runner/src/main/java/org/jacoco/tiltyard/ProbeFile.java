package org.jacoco.tiltyard;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Scanner;

/**
 * Writes the probes to a file, in a JVM that a driver started and that has no channel to the
 * harness. The harness asks for it with a resource of two lines: the number of mutants, and a
 * folder.
 */
final class ProbeFile {
  private ProbeFile() {}

  /** Makes a file now and fills it at the exit, so that a JVM that halts is noticed. */
  static void installIfAsked() {
    InputStream request = ProbeFile.class.getResourceAsStream("probe-file.txt");
    if (request == null) {
      return;
    }
    try (Scanner lines = new Scanner(request, "UTF-8")) {
      Probe.reset(Integer.parseInt(lines.nextLine()));
      Path file = Files.createTempFile(Paths.get(lines.nextLine()), "probes", null);
      Runtime.getRuntime().addShutdownHook(new Thread(() -> write(file)));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private static void write(Path file) {
    String line = Probe.takeCoverage() + "\t" + Probe.takeHits() + "\n";
    try {
      Files.write(file, line.getBytes(StandardCharsets.UTF_8));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
