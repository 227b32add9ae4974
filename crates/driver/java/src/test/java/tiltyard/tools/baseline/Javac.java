package tiltyard.tools.baseline;

import static org.junit.Assert.assertEquals;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** The real compiler, for subjects and for what is generated. */
final class Javac {
  private Javac() {}

  static List<Path> sourcesIn(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files
          .filter(f -> f.toString().endsWith(".java"))
          .sorted()
          .collect(Collectors.toList());
    }
  }

  /** Fails the test, with the compiler's messages, unless all sources in the folder compile. */
  static void compile(Path sources, String classPath, Path classes) throws IOException {
    Files.createDirectories(classes);
    List<String> arguments = new ArrayList<>(Arrays.asList("-proc:none", "-encoding", "UTF-8"));
    arguments.addAll(Arrays.asList("-cp", classPath, "-d", classes.toString()));
    sourcesIn(sources).forEach(source -> arguments.add(source.toString()));
    ByteArrayOutputStream messages = new ByteArrayOutputStream();
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(null, messages, messages, arguments.toArray(new String[0]));
    assertEquals(messages.toString("UTF-8"), 0, status);
  }
}
