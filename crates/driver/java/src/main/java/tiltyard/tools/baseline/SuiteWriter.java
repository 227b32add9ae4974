package tiltyard.tools.baseline;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Writes a suite as JUnit 4 classes, named so that JUnit runs the tests in the given order. */
final class SuiteWriter {
  /**
   * Keeps a class far from the limit of its constant pool, and its tests' numbers at two digits.
   */
  private static final int TESTS_PER_CLASS = 100;

  private final Subject subject;
  private final Stability stability;
  private final boolean asserting;

  SuiteWriter(Subject subject, Stability stability, boolean asserting) {
    this.subject = subject;
    this.stability = stability;
    this.asserting = asserting;
  }

  void write(List<Sequence> suite, Path root) throws IOException {
    // File names stay in ASCII, which every locale can store.
    Path folder = root.resolve(subject.testPackage.replaceAll("[^\\w.]", "_").replace('.', '/'));
    String target = subject.target.getName();
    String stem = target.substring(target.lastIndexOf('.') + 1).replaceAll("\\W", "_");
    int classes = (suite.size() + TESTS_PER_CLASS - 1) / TESTS_PER_CLASS;
    for (int i = 0; i < classes; i++) {
      String name = stem + "Baseline" + padded(i, classes - 1) + "Test";
      int from = i * TESTS_PER_CLASS;
      List<Sequence> tests = suite.subList(from, Math.min(suite.size(), from + TESTS_PER_CLASS));
      Files.createDirectories(folder);
      Files.write(
          folder.resolve(name + ".java"), source(name, tests).getBytes(StandardCharsets.UTF_8));
    }
  }

  private String source(String className, List<Sequence> tests) {
    TypeNames names = new TypeNames(subject.testPackage, subject::hasClassInTestPackage);
    StringBuilder body = new StringBuilder();
    body.append('@').append(names.of(SuppressWarnings.class));
    body.append("({\"rawtypes\", \"unchecked\", \"deprecation\", \"removal\"})\n");
    body.append("public class ").append(className).append(" {\n");
    for (int i = 0; i < tests.size(); i++) {
      // JUnit sorts methods by the hashes of their names, which for these rise with the number.
      body.append("\n  @").append(names.of("org.junit.Test"));
      body.append("\n  public void test").append(padded(i, TESTS_PER_CLASS - 1));
      body.append("() throws ").append(names.of(Throwable.class)).append(" {\n");
      for (String line :
          new TestWriter(subject, stability, asserting, tests.get(i), names).lines()) {
        body.append("    ").append(line).append('\n');
      }
      body.append("  }\n");
    }
    StringBuilder source = new StringBuilder();
    if (!subject.testPackage.isEmpty()) {
      source.append("package ").append(subject.testPackage).append(";\n\n");
    }
    if (asserting) {
      source.append("import static org.junit.Assert.*;\n\n");
    }
    for (String name : names.imports()) {
      source.append("import ").append(name).append(";\n");
    }
    return source.append('\n').append(body).append("}\n").toString();
  }

  private static String padded(int number, int largest) {
    StringBuilder digits = new StringBuilder(Integer.toString(number));
    while (digits.length() < Integer.toString(largest).length()) {
      digits.insert(0, '0');
    }
    return digits.toString();
  }
}
