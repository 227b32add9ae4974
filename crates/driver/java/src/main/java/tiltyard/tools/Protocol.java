package tiltyard.tools;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The tool's side of the runtool conversation. */
public final class Protocol {
  /** Where the harness collects tests, relative to the working directory. */
  public static final File TESTS = new File("temp", "testcases");

  /** Where a tool may keep its own files. */
  public static final File DATA = new File("temp", "data");

  /** What a tool does with one challenge. */
  public interface Generator {
    void generate(List<File> classPath, String className, int budgetSeconds)
        throws IOException, InterruptedException;
  }

  private final BufferedReader in;
  private final OutputStream out;

  public Protocol(InputStream in, OutputStream out) {
    this.in = new BufferedReader(new InputStreamReader(in, StandardCharsets.UTF_8));
    this.out = out;
  }

  /** Holds one whole conversation. {@code extra} is what the generated tests need to run. */
  public void serve(List<File> extra, Generator generator)
      throws IOException, InterruptedException {
    String greeting = line("BENCHMARK");
    if (!greeting.equals("BENCHMARK")) {
      throw new IOException("expected BENCHMARK, but got \"" + greeting + "\"");
    }
    line("the source directory");
    Set<File> classPath = new LinkedHashSet<>();
    classPath.add(new File(line("the class directory")).getAbsoluteFile());
    for (int n = number("the number of class path entries"); n > 0; n--) {
      classPath.add(new File(line("a class path entry")).getAbsoluteFile());
    }
    int classes = number("the number of classes");
    if (!extra.isEmpty()) {
      writeLine("CLASSPATH");
      writeLine(Integer.toString(extra.size()));
      for (File entry : extra) {
        writeLine(entry.getAbsolutePath());
      }
    }
    writeLine("READY");
    for (int i = 0; i < classes; i++) {
      int budget = number("the budget in seconds");
      generator.generate(new ArrayList<>(classPath), line("a class name"), budget);
      writeLine("READY");
    }
  }

  private String line(String expected) throws IOException {
    String line = in.readLine();
    if (line == null) {
      throw new IOException("expected " + expected + ", but the input ended");
    }
    return line.trim();
  }

  private int number(String expected) throws IOException {
    String line = line(expected);
    if (!line.matches("[0-9]{1,9}")) {
      throw new IOException("expected " + expected + ", but got \"" + line + "\"");
    }
    return Integer.parseInt(line);
  }

  private void writeLine(String line) throws IOException {
    out.write((line + "\n").getBytes(StandardCharsets.UTF_8));
    out.flush();
  }
}
