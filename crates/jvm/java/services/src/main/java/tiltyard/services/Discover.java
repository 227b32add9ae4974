package tiltyard.services;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AnnotationNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** Finds the tests in a suite's class files, without running any of its code. */
final class Discover {
  private static final String IGNORE = "Lorg/junit/Ignore;";

  List<String> classes;
  List<String> classpath;

  private final transient Map<String, ClassNode> nodes = new HashMap<>();

  static final class Found {
    String name;

    /** The tests that this class declares. */
    final List<String> declared = new ArrayList<>();

    /** The tests that JUnit runs on this class, each with the class that declares it. */
    final Map<String, String> runs = new TreeMap<>();

    boolean jupiter;
  }

  List<Found> call() throws IOException {
    List<Found> all = new ArrayList<>();
    try (ClassPath path = new ClassPath(classpath)) {
      for (String name : classes) {
        all.add(examine(name, lineage(name, path)));
      }
    }
    return all;
  }

  private static Found examine(String name, List<ClassNode> lineage) {
    Found found = new Found();
    found.name = name;
    ClassNode own = lineage.get(0);
    if (annotation(own.visibleAnnotations, IGNORE) != null) {
      return found;
    }
    boolean junit3 =
        lineage.stream().anyMatch(node -> node.name.equals("junit/framework/TestCase"));
    Set<String> overridden = new HashSet<>();
    for (ClassNode node : lineage) {
      AnnotationNode runWith = annotation(node.visibleAnnotations, "Lorg/junit/runner/RunWith;");
      junit3 &= runWith == null;
      for (MethodNode method : node.methods) {
        found.jupiter |= isJupiter(method);
        if (isTest(method, junit3)
            && overridden.add(method.name)
            && (junit3 || annotation(method.visibleAnnotations, IGNORE) == null)) {
          if (node == own) {
            found.declared.add(method.name);
          }
          if ((own.access & Opcodes.ACC_ABSTRACT) == 0) {
            found.runs.put(method.name, node.name.replace('/', '.'));
          }
        }
      }
    }
    return found;
  }

  /** The class and its superclasses, short of the JDK's. */
  private List<ClassNode> lineage(String name, ClassPath path) {
    List<ClassNode> lineage = new ArrayList<>();
    for (String next = name.replace('.', '/'); next != null && path.has(next); ) {
      ClassNode node = nodes.computeIfAbsent(next, key -> read(path.bytes(key).get()));
      lineage.add(node);
      next = node.superName;
    }
    return lineage;
  }

  private static ClassNode read(byte[] bytes) {
    ClassNode node = new ClassNode();
    new ClassReader(bytes).accept(node, ClassReader.SKIP_CODE);
    return node;
  }

  private static boolean isTest(MethodNode method, boolean junit3) {
    if ((method.access & Opcodes.ACC_SYNTHETIC) != 0) {
      return false;
    }
    if (junit3) {
      return method.name.startsWith("test")
          && method.desc.equals("()V")
          && (method.access & Opcodes.ACC_PUBLIC) != 0;
    }
    return annotation(method.visibleAnnotations, "Lorg/junit/Test;") != null
        || annotation(method.visibleAnnotations, "Lorg/junit/experimental/theories/Theory;")
            != null;
  }

  private static boolean isJupiter(MethodNode method) {
    return method.visibleAnnotations != null
        && method.visibleAnnotations.stream()
            .anyMatch(a -> a.desc.startsWith("Lorg/junit/jupiter/"));
  }

  private static AnnotationNode annotation(List<AnnotationNode> annotations, String descriptor) {
    return annotations == null
        ? null
        : annotations.stream().filter(a -> a.desc.equals(descriptor)).findAny().orElse(null);
  }
}
