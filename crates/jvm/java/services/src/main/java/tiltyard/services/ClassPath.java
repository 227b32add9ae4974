package tiltyard.services;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The class files of some entries and of the JDK, and never ours: PIT brings Commons Lang and Text,
 * which are subjects too.
 */
final class ClassPath implements AutoCloseable {
  private final URLClassLoader loader;
  private final Map<String, Optional<byte[]>> read = new HashMap<>();

  ClassPath(List<String> entries) throws IOException {
    URL[] urls = new URL[entries.size()];
    for (int i = 0; i < urls.length; i++) {
      urls[i] = new File(entries.get(i)).toURI().toURL();
    }
    loader = new URLClassLoader(urls, ClassLoader.getSystemClassLoader().getParent());
  }

  /** A class file, by a name with dots or slashes. */
  Optional<byte[]> bytes(String name) {
    return read.computeIfAbsent(resource(name), this::load);
  }

  /** Whether the entries have a class. */
  boolean has(String name) {
    return loader.findResource(resource(name)) != null;
  }

  /** Whether the JDK has a class, in which case its copy always wins. */
  boolean jdkHas(String name) {
    return loader.getParent().getResource(resource(name)) != null;
  }

  private static String resource(String name) {
    return name.replace('.', '/') + ".class";
  }

  /** Any file, by its path. */
  Optional<byte[]> load(String resource) {
    try (InputStream in = loader.getResourceAsStream(resource)) {
      if (in == null) {
        return Optional.empty();
      }
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      byte[] buffer = new byte[16384];
      for (int length; (length = in.read(buffer)) >= 0; ) {
        bytes.write(buffer, 0, length);
      }
      return Optional.of(bytes.toByteArray());
    } catch (IOException unreadable) {
      throw new UncheckedIOException(unreadable);
    }
  }

  @Override
  public void close() throws IOException {
    loader.close();
  }
}
