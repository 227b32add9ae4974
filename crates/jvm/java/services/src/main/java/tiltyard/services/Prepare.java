package tiltyard.services;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import org.pitest.mutationtest.engine.MutationDetails;

/**
 * Writes every version of a class that measuring needs: {@code original}, {@code coverage}, {@code
 * reach}, and each mutant under its number.
 */
final class Prepare {
  private static final int MAJOR_OF_JAVA_0 = 44;

  String name;
  List<String> classpath;

  /** The class library of a JDK 8, which has classes that ours has lost. */
  List<String> platform;

  /** The version of the JDK that will run the class. */
  int java;

  /** Whether each mutant also gets a copy that counts its loops and says that it ran. */
  boolean guarded;

  String out;

  static final class Mutant {
    String method;
    int line;
    String operator;
    String description;
  }

  List<Mutant> call() throws IOException, Refusal {
    checkArchives();
    List<String> entries = new ArrayList<>(classpath);
    entries.addAll(platform);
    try (ClassPath path = new ClassPath(entries)) {
      byte[] original = original(path);
      Mutants mutants = new Mutants(name, original, path);
      write("original", original);
      write("coverage", Probes.coverage(original));
      write("reach", Probes.reach(original, mutants.details));
      List<Mutant> made = new ArrayList<>();
      for (MutationDetails details : mutants.details) {
        byte[] bytes = mutants.bytes(details);
        int id = made.size();
        write(Integer.toString(id), bytes);
        if (guarded) {
          write("guarded-" + id, Probes.guarded(bytes, details, id));
        }
        made.add(describe(details));
      }
      return made;
    }
  }

  /** A class loader passes over a damaged jar in silence. */
  private void checkArchives() throws IOException, Refusal {
    for (String entry : classpath) {
      if (entry.endsWith(".jar") && Files.isRegularFile(Paths.get(entry))) {
        try {
          new ZipFile(entry).close();
        } catch (ZipException damaged) {
          throw new Refusal(entry + " is not a readable jar; fetch or build it again");
        }
      }
    }
  }

  private byte[] original(ClassPath path) throws Refusal {
    if (path.jdkHas(name)) {
      throw new Refusal("the JDK has a class of that name, which always wins over the subject's");
    }
    byte[] bytes = path.bytes(name).orElse(null);
    if (bytes == null) {
      throw new Refusal("it is not on the subject's class path; check its name and `bin`");
    }
    if (bytes.length < 8 || bytes[0] != (byte) 0xca || bytes[1] != (byte) 0xfe) {
      throw new Refusal("its class file is damaged; build the subject again");
    }
    int needed = (bytes[7] & 0xff) - MAJOR_OF_JAVA_0;
    if (needed > java) {
      throw new Refusal(
          "it was compiled for Java "
              + needed
              + ", and the JDK is "
              + java
              + "; name a newer one with --java");
    }
    return bytes;
  }

  private static Mutant describe(MutationDetails details) {
    Mutant mutant = new Mutant();
    mutant.method = details.getMethod();
    mutant.line = details.getLineNumber();
    mutant.operator = details.getMutator().substring(details.getMutator().lastIndexOf('.') + 1);
    mutant.description = details.getDescription();
    return mutant;
  }

  private void write(String version, byte[] bytes) throws IOException {
    Files.write(Paths.get(out, version + ".class"), bytes);
  }
}
