package tiltyard.fast;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.lang.reflect.Field;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Changes the class path of the JVM's own class loader, so that one warm JVM serves many subjects.
 *
 * <p>It notes every class and resource that is looked for during the warming up. If the entries
 * that a suite puts first hold none of those, the JVM is as if it had started with them.
 */
final class ClassPathSwitch {
  private static final String PROPERTY = "java.class.path";

  private final String original = System.getProperty(PROPERTY);
  private final Set<String> sought = ConcurrentHashMap.newKeySet();

  /** The loader whose list of entries the system class loader now uses. */
  private URLClassLoader current;

  /** Puts an entry first that holds nothing, and notes what it is asked for. */
  ClassPathSwitch() throws IOException, ReflectiveOperationException {
    URLStreamHandler noting =
        new URLStreamHandler() {
          @Override
          protected URLConnection openConnection(URL url) throws IOException {
            sought.add(URI.create(url.getPath()).getPath().substring(1));
            throw new FileNotFoundException();
          }
        };
    List<URL> entries = urls(original);
    entries.add(0, new URL("noting", "", -1, "/", noting));
    use(entries);
  }

  /**
   * Switches to a class path that has {@code first} before the original entries, unless the JVM
   * cannot see one of those, or needed anything that they or {@code replacedFiles} have.
   */
  boolean switchTo(String classPath, List<String> first, List<String> replacedFiles)
      throws IOException, ReflectiveOperationException {
    List<URL> entries = new ArrayList<>();
    for (String entry : first) {
      if (!new File(entry).exists()) {
        return false;
      }
      entries.add(url(entry));
    }
    // JUnit 5 reads it again for every run, and the warming up does not go by it.
    sought.remove("junit-platform.properties");
    try (URLClassLoader added = loader(entries)) {
      for (String name : sought) {
        if (replacedFiles.contains(name) || added.findResource(name) != null) {
          return false;
        }
      }
    }
    use(urls(classPath));
    System.setProperty(PROPERTY, classPath);
    // Looking in every jar opens it, which no child then has to do.
    ClassLoader.getSystemResource("tiltyard/absent");
    return true;
  }

  /**
   * Sets the system class loader's entries. The JDK has no API for that, so this copies the
   * internal list from a new loader.
   */
  private void use(List<URL> entries) throws IOException, ReflectiveOperationException {
    URLClassLoader next = loader(entries);
    Object list = listFields(next).get(0).get(next);
    for (Field field : listFields(ClassLoader.getSystemClassLoader())) {
      field.set(ClassLoader.getSystemClassLoader(), list);
    }
    if (current != null) {
      current.close();
    }
    current = next;
  }

  private static List<Field> listFields(ClassLoader loader) throws ReflectiveOperationException {
    List<Field> fields = new ArrayList<>();
    for (Class<?> type = loader.getClass(); type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (field.getName().equals("ucp")) {
          fields.add(JdkInternals.open(field));
        }
      }
    }
    if (fields.isEmpty()) {
      throw new NoSuchFieldException("the class path of " + loader.getClass());
    }
    return fields;
  }

  private static URLClassLoader loader(List<URL> entries) {
    return new URLClassLoader(entries.toArray(new URL[0]), null);
  }

  private static List<URL> urls(String classPath) throws IOException {
    List<URL> urls = new ArrayList<>();
    for (String entry : classPath.split(File.pathSeparator)) {
      urls.add(url(entry));
    }
    return urls;
  }

  /** As the JVM makes it for an entry of its command line. */
  private static URL url(String entry) throws IOException {
    return URI.create(new File(entry).getCanonicalFile().toURI().toASCIIString()).toURL();
  }
}
