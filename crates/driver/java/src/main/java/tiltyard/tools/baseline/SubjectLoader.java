package tiltyard.tools.baseline;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Loads the subject apart from our own classes; on request, with a {@link LeapingClock}. */
final class SubjectLoader extends URLClassLoader {
  private final boolean leapingClock;
  private final Set<String> packages = new HashSet<>();

  SubjectLoader(List<File> classPath, boolean leapingClock) throws IOException {
    super(urls(classPath), ClassLoader.getSystemClassLoader().getParent());
    this.leapingClock = leapingClock;
  }

  private static URL[] urls(List<File> classPath) throws IOException {
    URL[] urls = new URL[classPath.size()];
    for (int i = 0; i < urls.length; i++) {
      urls[i] = classPath.get(i).toURI().toURL();
    }
    return urls;
  }

  byte[] bytesOf(String className) throws IOException {
    try (InputStream in = getResourceAsStream(className.replace('.', '/') + ".class")) {
      if (in == null) {
        throw new IOException("no class file for " + className);
      }
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      byte[] buffer = new byte[8192];
      for (int n; (n = in.read(buffer)) >= 0; ) {
        bytes.write(buffer, 0, n);
      }
      return bytes.toByteArray();
    }
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    if (!leapingClock) {
      return super.findClass(name);
    }
    if (name.equals(LeapingClock.class.getName())) {
      return LeapingClock.class;
    }
    try {
      byte[] bytes =
          new ConstantPool(bytesOf(name)).redirect(LeapingClock.REPLACED, LeapingClock.class);
      String home = name.substring(0, Math.max(0, name.lastIndexOf('.')));
      if (!home.isEmpty() && packages.add(home)) {
        try {
          definePackage(home, null, null, null, null, null, null, null);
        } catch (IllegalArgumentException e) {
          // JDK 8 also counts a package that a parent loader has defined, which serves as well.
        }
      }
      return defineClass(name, bytes, 0, bytes.length);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }
}
