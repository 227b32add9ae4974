package tiltyard.fast;

import java.io.File;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;

/** Defines the whole class path anew, but for the few frameworks that we share with the tests. */
final class SuiteLoader extends URLClassLoader {
  private static final String[] SHARED = {
    "org.junit.",
    "junit.",
    "org.hamcrest.",
    "org.opentest4j.",
    "org.apiguardian.",
    "org.evosuite.",
    "org.jacoco.tiltyard."
  };
  private static final String CLASS_PATH = System.getProperty("java.class.path");

  static {
    registerAsParallelCapable();
  }

  SuiteLoader() throws MalformedURLException {
    super(urls(), getSystemClassLoader().getParent());
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    for (String prefix : SHARED) {
      if (name.startsWith(prefix)) {
        return getSystemClassLoader().loadClass(name);
      }
    }
    try {
      return super.findClass(name);
    } catch (ClassNotFoundException notOnTheClassPath) {
      // From Java 9, some of the JDK's own modules belong to the system loader.
      return getSystemClassLoader().loadClass(name);
    }
  }

  private static URL[] urls() throws MalformedURLException {
    String[] entries = CLASS_PATH.split(File.pathSeparator);
    URL[] urls = new URL[entries.length];
    for (int i = 0; i < entries.length; i++) {
      urls[i] = new File(entries[i]).toURI().toURL();
    }
    return urls;
  }
}
