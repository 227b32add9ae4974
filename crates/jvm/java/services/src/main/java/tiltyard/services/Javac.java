package tiltyard.services;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import javax.tools.DiagnosticListener;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** The JDK's compiler, as every suite gets it. */
final class Javac {
  static final List<String> OPTIONS =
      Arrays.asList("-encoding", "UTF-8", "-proc:none", "-nowarn", "-Xmaxerrs", "1000000");

  private static final int LONGEST_MESSAGE = 500;

  private Javac() {}

  static JavaCompiler get() throws Refusal {
    JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    if (javac == null) {
      throw new Refusal("this Java has no compiler; name a full JDK");
    }
    return javac;
  }

  static StandardJavaFileManager files(
      DiagnosticListener<JavaFileObject> listener, List<String> classpath)
      throws IOException, Refusal {
    StandardJavaFileManager manager = get().getStandardFileManager(listener, Locale.ROOT, null);
    List<File> entries = new ArrayList<>();
    classpath.forEach(entry -> entries.add(new File(entry)));
    manager.setLocation(StandardLocation.CLASS_PATH, entries);
    // Or sources that lie among the subject's classes would be compiled too.
    manager.setLocation(StandardLocation.SOURCE_PATH, Collections.<File>emptyList());
    return manager;
  }

  static String shorten(String message) {
    return message.substring(0, Math.min(message.length(), LONGEST_MESSAGE));
  }
}
