package tiltyard.catalogue.environment;

import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;
import hu.bme.mit.sette.common.snippets.JavaVersion;
import java.io.BufferedReader;
import java.io.File;
import java.io.FileReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

@SetteSnippetContainer(
    category = "Env2",
    goal = "Files",
    inputFactoryContainer = Env2_Files_Inputs.class,
    requiredJavaVersion = JavaVersion.JAVA_7)
public final class Env2_Files {
  private Env2_Files() {
    throw new UnsupportedOperationException("Static class");
  }

  /** The file must exist, with a certain first line. */
  @SetteRequiredStatementCoverage(100)
  public static int readsFile(File file) throws IOException {
    if (!file.isFile()) {
      return -1;
    }
    try (BufferedReader lines = new BufferedReader(new FileReader(file))) {
      if ("open sesame".equals(lines.readLine())) {
        return 1;
      }
    }
    return 0;
  }

  /** The input goes through a real file, which a sandbox may forbid. */
  @SetteRequiredStatementCoverage(100)
  public static int throughFile(byte value) throws IOException {
    Path path = Files.createTempFile("snippet", ".bin");
    byte read = Files.readAllBytes(Files.write(path, new byte[] {value}))[0];
    Files.delete(path);
    if (read == 42) {
      return 1;
    }
    return 0;
  }
}
