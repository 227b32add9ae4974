package tiltyard.tools.baseline;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Lists the classes on the subject's class path, as many as time allows. */
final class ClassIndex {
  private static final int MOST_CLASSES = 3000;
  private static final int MOST_DEPTH = 30;

  private ClassIndex() {}

  /** The classes that a test can name, those closest to the class under test first. */
  static List<Class<?>> scan(Subject subject, Deadline deadline) {
    List<String> files = new ArrayList<>();
    for (File entry : subject.classPath) {
      if (entry.isDirectory()) {
        listFolder(entry, "", 0, files, deadline);
      } else if (!deadline.passed()) {
        listJar(entry, files);
      }
    }
    String home = subject.target.getName().replace('.', '/');
    Collections.sort(files);
    files.sort(Comparator.comparingInt(file -> -commonPrefix(file, home)));
    List<Class<?>> classes = new ArrayList<>();
    for (String file : files) {
      if (deadline.passed() || classes.size() == MOST_CLASSES) {
        break;
      }
      if (file.endsWith(".class") && !file.contains("-")) {
        Class<?> type = subject.find(file.substring(0, file.lastIndexOf('.')).replace('/', '.'));
        if (type != null && subject.owns(type) && subject.canName(type)) {
          classes.add(type);
        }
      }
    }
    return classes;
  }

  private static void listFolder(
      File folder, String prefix, int depth, List<String> files, Deadline deadline) {
    String[] names = depth > MOST_DEPTH || deadline.passed() ? null : folder.list();
    for (String name : names == null ? new String[0] : names) {
      if (name.endsWith(".class")) {
        files.add(prefix + name);
      } else {
        listFolder(new File(folder, name), prefix + name + "/", depth + 1, files, deadline);
      }
    }
  }

  private static void listJar(File jar, List<String> files) {
    try (ZipFile zip = new ZipFile(jar)) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        files.add(entry.getName());
      }
    } catch (IOException e) {
      System.err.println("baseline: skipping " + jar + ": " + e.getMessage());
    }
  }

  private static int commonPrefix(String a, String b) {
    int n = 0;
    while (n < a.length() && n < b.length() && a.charAt(n) == b.charAt(n)) {
      n++;
    }
    return n;
  }
}
