package tiltyard.services;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InnerClassNode;

/** Refuses a class under test that no suite could be measured against. */
final class ClassChecks {
  private static final int MAJOR_OF_JAVA_0 = 44;

  private ClassChecks() {}

  /** A class loader passes over a damaged jar in silence. */
  static void checkArchives(List<String> classpath) throws IOException, Refusal {
    for (String entry : classpath) {
      if (Files.isRegularFile(Paths.get(entry))) {
        try {
          new ZipFile(entry).close();
        } catch (ZipException damaged) {
          throw new Refusal(entry + " is not a readable jar; fetch or build it again");
        }
      }
    }
  }

  /** The class, then if asked for those nested in it, by name. */
  static List<String> classes(String name, boolean nested, int java, ClassPath path)
      throws Refusal {
    if (path.isOfTheJdk(name)) {
      throw new Refusal("the JDK has a class of that name, which always wins over the subject's");
    }
    if (!path.has(name)) {
      throw new Refusal("it is not on the subject's class path; check its name and `bin`");
    }
    List<String> names = new ArrayList<>(Collections.singleton(name));
    boolean hasCode = false;
    for (int next = 0; next < names.size(); next++) {
      ClassNode type = read(names.get(next), java, path);
      hasCode |= type.methods.stream().anyMatch(method -> method.instructions.size() > 0);
      for (InnerClassNode inner : type.innerClasses) {
        String its = inner.name.replace('/', '.');
        if (nested && its.startsWith(name + "$") && !names.contains(its) && path.has(its)) {
          names.add(its);
        }
      }
    }
    if (!hasCode) {
      throw new Refusal("it has no code to cover or mutate; name a class that implements it");
    }
    Collections.sort(names);
    return names;
  }

  private static ClassNode read(String name, int java, ClassPath path) throws Refusal {
    byte[] bytes = path.bytes(name).get();
    if (bytes.length >= 8 && bytes[0] == (byte) 0xca && bytes[1] == (byte) 0xfe) {
      checkVersion("it", bytes, java);
    }
    try {
      ClassNode type = ProbeCode.read(bytes);
      if (type.name.equals(name.replace('.', '/'))) {
        return type;
      }
      throw new Refusal("its class file is that of " + type.name + "; check its name and `bin`");
    } catch (RuntimeException unreadable) {
      throw new Refusal("its class file is damaged; build the subject again");
    }
  }

  static void checkVersion(String what, byte[] bytes, int java) throws Refusal {
    int needed = (bytes[7] & 0xff) - MAJOR_OF_JAVA_0;
    if (needed > java) {
      throw new Refusal(
          String.format(
              "%s was compiled for Java %d, and the JDK is %d; name a newer one with --java",
              what, needed, java));
    }
  }
}
