package tiltyard.services;

import com.google.gson.Gson;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * Does each of the service's usual jobs once, so that the JVM can archive the classes they load.
 */
public final class ArchiveTraining {
  private static final String SOURCE =
      "public class Sample { @org.junit.Test public void test() throws Exception {"
          + " java.util.List<String> all = new java.util.ArrayList<>();"
          + " for (int i = 0; i < 3; i++) { try { all.add(\"\" + i * 2); } finally { all.clear(); } }"
          + " all.forEach(text -> org.junit.Assert.assertEquals(1, size(text))); }"
          + " static int size(String text) { switch (text) { case \"a\": return 1; default: return 2; } } }";

  private ArchiveTraining() {}

  /** Takes an empty folder, and JUnit's jars. */
  public static void main(String[] args) throws IOException, Refusal {
    Path source = Paths.get(args[0], "Sample.java");
    Files.write(source, SOURCE.getBytes(StandardCharsets.UTF_8));
    List<String> classpath = new ArrayList<>(Arrays.asList(args));

    Compile compile = new Compile();
    compile.files = new ArrayList<>(Arrays.asList(source.toString()));
    compile.classpath = classpath;
    compile.out = args[0];
    compile.call();

    Prepare prepare = new Prepare();
    prepare.names = Collections.singletonList("Sample");
    prepare.classpath = classpath;
    prepare.java = Integer.parseInt(System.getProperty("java.specification.version"));
    prepare.mutate = true;
    prepare.operators = new ArrayList<>();

    CountCoverage count = new CountCoverage();
    count.classes = Collections.singletonList(prepare.call().classes.get(0).original);
    count.probes = new ArrayList<>();
    new Gson().toJson(count.call());
  }
}
