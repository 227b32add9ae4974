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
 * Reports the probes from a JVM that a driver started, and that therefore has no channel to us. The
 * harness asks for it by a resource with the number of mutants and a folder, a line each.
 */
final class Notes {
  private Notes() {}

  /** Makes a file now and fills it at the exit, so that a JVM that halts is noticed. */
  static void arrange() {
    InputStream request = Notes.class.getResourceAsStream("notes.txt");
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
