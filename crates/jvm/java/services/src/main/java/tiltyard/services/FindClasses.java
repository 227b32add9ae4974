package tiltyard.services;

import java.io.IOException;
import java.util.List;

/** Keeps those of some classes that a class path has. */
final class FindClasses {
  List<String> classes;
  List<String> classpath;

  List<String> call() throws IOException {
    try (ClassPath path = new ClassPath(classpath, 8)) {
      classes.removeIf(name -> !path.has(name));
      return classes;
    }
  }
}
