package tiltyard.services;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.JarURLConnection;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLConnection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.zip.ZipEntry;

/**
 * The class files of some entries and of the JDK, and never ours: PIT brings Commons Lang and Text,
 * which are subjects too.
 */
final class ClassPath implements AutoCloseable {
  private final URLClassLoader loader;
  private final int java;
  private final Map<String, Optional<byte[]>> read = new HashMap<>();
  private final Map<String, JarFile> jars = new HashMap<>();

  /** Multi-release jars are read as that version of Java would, whichever runs this code. */
  ClassPath(List<String> entries, int java) throws IOException {
    URL[] urls = new URL[entries.size()];
    for (int i = 0; i < urls.length; i++) {
      urls[i] = new File(entries.get(i)).toURI().toURL();
    }
    loader = new URLClassLoader(urls, ClassLoader.getSystemClassLoader().getParent());
    this.java = java;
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
  boolean isOfTheJdk(String name) {
    // Tools such as the compiler belong to the system loader, with our own libraries.
    URL found = ClassLoader.getSystemResource(resource(name));
    return found != null && found.getProtocol().equals("jrt");
  }

  private static String resource(String name) {
    return name.replace('.', '/') + ".class";
  }

  /** Any file, by its path. */
  Optional<byte[]> load(String resource) {
    URL url = loader.getResource(resource);
    if (url == null) {
      return Optional.empty();
    }
    try (InputStream in = open(url, resource)) {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      byte[] buffer = new byte[16384];
      for (int length; (length = in.read(buffer)) >= 0; ) {
        bytes.write(buffer, 0, length);
      }
      return Optional.of(bytes.toByteArray());
    } catch (IOException unreadable) {
      throw new UncheckedIOException(url + " cannot be read", unreadable);
    }
  }

  private InputStream open(URL url, String resource) throws IOException {
    URLConnection connection = url.openConnection();
    if (!(connection instanceof JarURLConnection)) {
      return connection.getInputStream();
    }
    // The JDK's cache of open jars is shared with other requests, which close them.
    connection.setUseCaches(false);
    String file = ((JarURLConnection) connection).getJarFileURL().toString();
    if (!jars.containsKey(file)) {
      jars.put(file, ((JarURLConnection) connection).getJarFile());
    }
    JarFile jar = jars.get(file);
    Manifest manifest = jar.getManifest();
    boolean multiRelease =
        manifest != null
            && Boolean.parseBoolean(manifest.getMainAttributes().getValue("Multi-Release"));
    for (int release = multiRelease ? java : 0; release > 8; release--) {
      ZipEntry entry = jar.getEntry("META-INF/versions/" + release + "/" + resource);
      if (entry != null) {
        return jar.getInputStream(entry);
      }
    }
    return jar.getInputStream(jar.getEntry(resource));
  }

  @Override
  public void close() throws IOException {
    for (JarFile jar : jars.values()) {
      jar.close();
    }
    loader.close();
  }
}
