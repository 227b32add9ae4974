package tiltyard.catalogue.environment;

import hu.bme.mit.sette.common.snippets.SnippetInputContainer;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

public final class Env2_Files_Inputs {
  private Env2_Files_Inputs() {}

  public static SnippetInputContainer readsFile() {
    return new SnippetInputContainer(1)
        .addByParameters(file("open sesame"))
        .addByParameters(file("shut"))
        .addByParameters(new File("absent"));
  }

  public static SnippetInputContainer throughFile() {
    return new SnippetInputContainer(1).addByParameters((byte) 42).addByParameters((byte) 0);
  }

  private static File file(String text) {
    try {
      Path path = Files.createTempFile("snippet", ".txt");
      return Files.write(path, text.getBytes(StandardCharsets.UTF_8)).toFile();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
