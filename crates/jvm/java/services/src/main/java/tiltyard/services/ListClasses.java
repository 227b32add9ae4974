package tiltyard.services;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.data.ExecutionDataStore;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InnerClassNode;

/**
 * Lists the classes of a folder or jar, with the facts by which benchmarks are chosen among them.
 */
final class ListClasses {
  private static final int MAJOR_OF_JAVA_0 = 44;
  private static final int NOT_CONCRETE =
      Opcodes.ACC_ABSTRACT | Opcodes.ACC_INTERFACE | Opcodes.ACC_SYNTHETIC;

  String entry;

  static final class ClassSummary {
    String name;
    boolean isPublicAndConcrete;
    int branches;
    int java;
    boolean hasCode;
    String outer;
  }

  List<ClassSummary> call() throws IOException {
    Path path = Paths.get(entry);
    if (Files.isDirectory(path)) {
      return below(path.toRealPath());
    }
    try (FileSystem jar = FileSystems.newFileSystem(path, (ClassLoader) null)) {
      return below(jar.getPath("/"));
    }
  }

  private static List<ClassSummary> below(Path root) throws IOException {
    List<ClassSummary> all = new ArrayList<>();
    try (Stream<Path> tree = Files.walk(root)) {
      for (Path file : (Iterable<Path>) tree.sorted()::iterator) {
        String name = root.relativize(file).toString();
        // A hyphen marks module-info, package-info and what lies in META-INF.
        if (name.endsWith(".class") && !name.contains("-") && Files.isRegularFile(file)) {
          all.add(describe(name.substring(0, name.lastIndexOf('.')), Files.readAllBytes(file)));
        }
      }
    }
    return all;
  }

  private static String outer(ClassReader reader) {
    ClassNode type = new ClassNode();
    reader.accept(type, ClassReader.SKIP_CODE);
    InnerClassNode membership = ClassTree.membership(type);
    String outer = membership == null ? type.outerClass : membership.outerName;
    return outer == null ? null : outer.replace('/', '.');
  }

  private static ClassSummary describe(String name, byte[] bytes) {
    ClassSummary found = new ClassSummary();
    found.name = name.replace('/', '.');
    try {
      ClassReader reader = new ClassReader(bytes);
      found.java = reader.readUnsignedShort(6) - MAJOR_OF_JAVA_0;
      new Analyzer(
              new ExecutionDataStore(),
              type -> {
                found.branches = type.getBranchCounter().getTotalCount();
                found.hasCode = type.containsCode();
              })
          .analyzeClass(bytes, name);
      found.outer = outer(reader);
      found.isPublicAndConcrete =
          (reader.getAccess() & (Opcodes.ACC_PUBLIC | NOT_CONCRETE)) == Opcodes.ACC_PUBLIC;
    } catch (IOException | RuntimeException damaged) {
      // It is still a name that the user may have meant, but is never chosen.
      found.isPublicAndConcrete = false;
    }
    return found;
  }
}
