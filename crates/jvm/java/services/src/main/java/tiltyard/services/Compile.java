package tiltyard.services;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticListener;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.ForwardingJavaFileObject;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;

/** Compiles as many of a suite's files as can be: drops those with errors, and tries again. */
final class Compile {
  private static final long BATCH_BYTES = 4 << 20;
  private static final int MOST_MESSAGES = 10;

  // What Linux allows in bytes, short of room for ".class" and for the folder of classes.
  private static final int LONGEST_NAME = 249;
  private static final int LONGEST_PATH = 3000;

  List<String> files;
  List<String> classpath;
  String out;

  /** More of javac's options. */
  List<String> options = Collections.emptyList();

  static final class Reply {
    /** The compiler's messages, by dropped file. */
    final Map<String, List<String>> dropped = new TreeMap<>();

    /** The source file of each compiled class. */
    final Map<String, String> classes = new TreeMap<>();
  }

  Reply call() throws IOException, Refusal {
    Reply reply = new Reply();
    classpath.add(0, out);
    List<String> left = inBatches(reply);
    while (!left.isEmpty()) {
      Round round = new Round(left, reply);
      if (round.succeeded()) {
        round.write(reply);
        break;
      }
      Map<String, List<String>> errors =
          round.errors.isEmpty() ? crashing(left, round) : round.errors;
      reply.dropped.putAll(errors);
      left.removeAll(errors.keySet());
    }
    return reply;
  }

  /**
   * The compiler needs fifty times the size of its sources, so a large suite goes in batches.
   * Returns the files that are left: those of a small suite, or those that may need a later batch.
   */
  private List<String> inBatches(Reply reply) throws IOException, Refusal {
    if (files.stream().mapToLong(file -> new File(file).length()).sum() <= 2 * BATCH_BYTES) {
      return new ArrayList<>(files);
    }
    List<String> left = new ArrayList<>();
    for (int next = 0; next < files.size(); ) {
      List<String> batch = new ArrayList<>();
      for (long bytes = 0; bytes < BATCH_BYTES && next < files.size(); next++) {
        batch.add(files.get(next));
        bytes += new File(files.get(next)).length();
      }
      while (!batch.isEmpty()) {
        Round round = new Round(batch, reply);
        List<String> failed =
            new ArrayList<>(round.errors.isEmpty() ? batch : round.errors.keySet());
        if (round.succeeded()) {
          round.write(reply);
        } else {
          left.addAll(failed);
        }
        batch.removeAll(failed);
      }
    }
    return left;
  }

  /** The compiler names no file when it crashes, so each is tried alone. */
  private Map<String, List<String>> crashing(List<String> suspects, Round together)
      throws IOException, Refusal {
    Map<String, List<String>> errors = new TreeMap<>();
    for (String file : suspects) {
      Round alone = new Round(Collections.singletonList(file), new Reply());
      if (alone.overflowed()) {
        errors.put(file, Collections.singletonList("it is nested too deeply for the compiler"));
      } else if (alone.crashed()) {
        errors.put(file, Collections.singletonList("the compiler crashes on it"));
      }
    }
    if (errors.isEmpty()) {
      throw new Refusal("javac failed: " + Javac.shorten(together.report.toString().trim()));
    }
    return errors;
  }

  private static boolean fitsInPath(String name) {
    String bytes = new String(name.getBytes(StandardCharsets.UTF_8), StandardCharsets.ISO_8859_1);
    return bytes.length() <= LONGEST_PATH
        && Arrays.stream(bytes.split("\\.")).allMatch(part -> part.length() <= LONGEST_NAME);
  }

  /** One call of the compiler. Classes stay in memory, so a full disk is never a suite's error. */
  private final class Round implements DiagnosticListener<JavaFileObject> {
    final Map<String, List<String>> errors = new TreeMap<>();
    final StringWriter report = new StringWriter();
    private final Map<String, ByteArrayOutputStream> classes = new LinkedHashMap<>();
    private final Map<String, String> sources = new LinkedHashMap<>();
    private boolean compiled;

    Round(List<String> names, Reply earlier) throws IOException, Refusal {
      JavaCompiler javac = Javac.get();
      try (StandardJavaFileManager manager = Javac.files(this, classpath)) {
        manager.setLocation(StandardLocation.CLASS_OUTPUT, Collections.singleton(new File(out)));
        Iterable<? extends JavaFileObject> units = manager.getJavaFileObjectsFromStrings(names);
        List<String> all = new ArrayList<>(Javac.OPTIONS);
        all.addAll(options);
        compiled = javac.getTask(report, inMemory(manager), this, all, null, units).call();
      } catch (RuntimeException | StackOverflowError crash) {
        report.write(crash + " " + crash.getCause());
      }
      if (report.toString().contains(OutOfMemoryError.class.getName())) {
        throw new Refusal("the compiler ran out of memory");
      }
      sources.forEach(
          (name, file) -> {
            if (earlier.classes.containsKey(name)) {
              errors.putIfAbsent(file, Collections.singletonList("duplicate class: " + name));
            } else if (!fitsInPath(name)) {
              errors.putIfAbsent(
                  file, Collections.singletonList("a class's name is too long for a file"));
            }
          });
    }

    /** An undecodable byte is reported by the file manager, and does not fail the task. */
    boolean succeeded() {
      return compiled && errors.isEmpty();
    }

    boolean overflowed() {
      return report.toString().contains(StackOverflowError.class.getName());
    }

    boolean crashed() {
      return report.toString().contains("An exception has occurred in the compiler");
    }

    @Override
    public void report(Diagnostic<? extends JavaFileObject> diagnostic) {
      if (diagnostic.getKind() != Diagnostic.Kind.ERROR) {
        return;
      }
      String text = Javac.shorten(diagnostic.getMessage(Locale.ROOT));
      JavaFileObject source = diagnostic.getSource();
      if (source == null || source.getKind() != JavaFileObject.Kind.SOURCE) {
        report.write(text + "\n");
        return;
      }
      List<String> messages = errors.computeIfAbsent(source.getName(), name -> new ArrayList<>());
      if (messages.size() < MOST_MESSAGES) {
        messages.add("line " + diagnostic.getLineNumber() + ": " + text);
      }
    }

    void write(Reply reply) throws IOException {
      for (Map.Entry<String, ByteArrayOutputStream> entry : classes.entrySet()) {
        Path file = Paths.get(out, entry.getKey().replace('.', '/') + ".class");
        Files.createDirectories(file.getParent());
        Files.write(file, entry.getValue().toByteArray());
      }
      reply.classes.putAll(sources);
    }

    private JavaFileManager inMemory(StandardJavaFileManager manager) {
      return new ForwardingJavaFileManager<StandardJavaFileManager>(manager) {
        @Override
        public JavaFileObject getJavaFileForOutput(
            Location location, String name, JavaFileObject.Kind kind, FileObject source)
            throws IOException {
          JavaFileObject file = super.getJavaFileForOutput(location, name, kind, source);
          return new ForwardingJavaFileObject<JavaFileObject>(file) {
            @Override
            public OutputStream openOutputStream() {
              sources.put(name, source.getName());
              return classes.computeIfAbsent(name, key -> new ByteArrayOutputStream());
            }
          };
        }
      };
    }
  }
}
