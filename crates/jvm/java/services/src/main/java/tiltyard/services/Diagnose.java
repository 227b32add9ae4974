package tiltyard.services;

import java.io.IOException;
import java.io.StringWriter;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticListener;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;

/** Finds the compiler's errors in some files, with their positions. Nothing is written. */
final class Diagnose implements DiagnosticListener<JavaFileObject> {
  List<String> files;
  List<String> classpath;
  boolean onlySyntax;

  private final transient Reply reply = new Reply();

  static final class Reply {
    /** By file, pairs of a position and a message. */
    final Map<String, List<List<Object>>> errors = new TreeMap<>();
  }

  Reply call() throws IOException, Refusal {
    try (StandardJavaFileManager manager = Javac.files(this, classpath)) {
      Iterable<? extends JavaFileObject> units = manager.getJavaFileObjectsFromStrings(files);
      List<String> options = new ArrayList<>(Javac.OPTIONS);
      // An error in one class then hides no uncaught exception in another. The second is for JDK 8.
      options.addAll(
          Arrays.asList("-XDshould-stop.ifError=FLOW", "-XDshouldStopPolicyIfError=FLOW"));
      JavaCompiler.CompilationTask task =
          Javac.get().getTask(new StringWriter(), manager, this, options, null, units);
      // This API is not part of Java 8, for which we are compiled, but every JDK has it.
      Class.forName("com.sun.source.util.JavacTask", true, task.getClass().getClassLoader())
          .getMethod(onlySyntax ? "parse" : "analyze")
          .invoke(task);
    } catch (InvocationTargetException crash) {
      // Compiling them will find the file that it crashes on.
    } catch (ReflectiveOperationException otherCompiler) {
      throw new Refusal("this JDK's compiler cannot salvage: " + otherCompiler);
    }
    return reply;
  }

  @Override
  public void report(Diagnostic<? extends JavaFileObject> diagnostic) {
    JavaFileObject source = diagnostic.getSource();
    if (diagnostic.getKind() == Diagnostic.Kind.ERROR && source != null) {
      String message = Javac.shorten(diagnostic.getMessage(Locale.ROOT));
      reply
          .errors
          .computeIfAbsent(source.getName(), name -> new ArrayList<>())
          .add(Arrays.asList(Math.max(0, diagnostic.getPosition()), message));
    }
  }
}
