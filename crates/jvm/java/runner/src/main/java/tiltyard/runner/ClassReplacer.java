package tiltyard.runner;

import java.io.File;
import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Puts the classes of the folder {@code slot} in the place of the subject's.
 *
 * <p>Each is first loaded from where it really lies, and gets the other bytes on the way. So it
 * keeps its code source, its signers and its package's manifest. Then the slot is shown at the head
 * of the class path, for loaders that read class files as resources.
 */
public final class ClassReplacer implements ClassFileTransformer {
  /** By internal name. */
  private final Map<String, byte[]> replacements = new HashMap<>();

  private final Map<String, byte[]> originals = new ConcurrentHashMap<>();

  private ClassReplacer() {}

  /**
   * Takes the folder that holds {@code slot} and {@code shown}. EvoSuite's agent rewrites classes
   * only as they are loaded, so its suites must not have them loaded early.
   */
  public static void install(File folder, boolean loadsEarly, Channel channel) throws IOException {
    File[] entries = new File(folder, "slot").listFiles();
    if (loadsEarly && entries.length > 0) {
      ClassReplacer slot = new ClassReplacer();
      slot.read(entries, "");
      Agent.instrumentation().addTransformer(slot);
      slot.load(channel);
    }
    for (File entry : entries) {
      Path link = folder.toPath().resolve("shown").resolve(entry.getName());
      Files.createSymbolicLink(link, entry.toPath());
    }
  }

  private void read(File[] entries, String prefix) throws IOException {
    for (File entry : entries) {
      String name = prefix + entry.getName();
      if (entry.isDirectory()) {
        read(entry.listFiles(), name + "/");
      } else {
        String type = name.substring(0, name.length() - ".class".length());
        replacements.put(type, Files.readAllBytes(entry.toPath()));
      }
    }
  }

  private void load(Channel channel) {
    for (String name : replacements.keySet()) {
      try {
        // Asking for the constructors makes the JVM verify the class. None of its code runs.
        Class.forName(name.replace('/', '.'), false, ClassLoader.getSystemClassLoader())
            .getDeclaredConstructors();
      } catch (VerifyError | ClassFormatError refusal) {
        channel.send("unsound", Channel.describe(refusal));
      } catch (ClassNotFoundException | LinkageError | SecurityException unrelated) {
        // The tests will meet the same error.
      }
    }
  }

  /** A loader of the suite's own gets the same, if it has read the same class file. */
  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
    byte[] replacement = redefined == null ? replacements.get(name) : null;
    if (replacement == null) {
      return null;
    }
    if (loader == ClassLoader.getSystemClassLoader()) {
      originals.put(name, bytes);
    }
    return Arrays.equals(bytes, originals.get(name)) ? replacement : null;
  }
}
