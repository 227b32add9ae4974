import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;

/** A test generator for Tiltyard. Standard output is the protocol's; log on standard error. */
public final class Entrant {
  private final Path src;
  private final Path bin;
  private final List<Path> classpath = new ArrayList<>();
  private final int seed = Integer.parseInt(System.getenv().getOrDefault("TILTYARD_SEED", "0"));

  private Entrant(BufferedReader in) throws IOException {
    in.readLine(); // BENCHMARK
    src = Paths.get(in.readLine());
    bin = Paths.get(in.readLine());
    for (int left = Integer.parseInt(in.readLine()); left > 0; left--) {
      classpath.add(Paths.get(in.readLine()));
    }
  }

  /** Writes JUnit 4 tests into temp/testcases/ within {@code budget} seconds. Put yours here. */
  private void generate(String className, int budget) throws IOException {
    String name = className.substring(className.lastIndexOf('.') + 1);
    String template = new String(Files.readAllBytes(Paths.get("test.java.txt")), UTF_8);
    String test = template.replace("@CLASS@", className).replace("@NAME@", name);
    Files.write(Paths.get("temp/testcases", name + "Test.java"), test.getBytes(UTF_8));
  }

  public static void main(String[] args) throws IOException {
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    Entrant entrant = new Entrant(in);
    int classes = Integer.parseInt(in.readLine());

    // If the tests need jars of yours, name them first: println("CLASSPATH\n1\nlib/runtime.jar")
    System.out.println("READY");

    for (; classes > 0; classes--) {
      int budget = Integer.parseInt(in.readLine());
      entrant.generate(in.readLine(), budget);
      System.out.println("READY");
    }
  }
}
