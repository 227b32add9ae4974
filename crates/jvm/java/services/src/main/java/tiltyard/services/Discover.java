package tiltyard.services;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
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
  private static final String IGNORE = "org/junit/Ignore";
  private static final String DISABLED = "org/junit/jupiter/api/Disabled";
  private static final String TESTABLE = "org/junit/platform/commons/annotation/Testable";

  List<String> classes;
  List<String> classpath;

  private final transient Map<String, ClassNode> nodes = new HashMap<>();
  private transient ClassPath path;

  static final class Found {
    String name;

    /** The tests that this class declares. */
    final List<String> declared = new ArrayList<>();

    /** The tests that JUnit 4 runs on this class, each with the class that declares it. */
    final Map<String, String> runs = new TreeMap<>();

    /** The same for JUnit 5. */
    final Map<String, String> jupiter = new TreeMap<>();
  }

  List<Found> call() throws IOException {
    List<Found> all = new ArrayList<>();
    try (ClassPath opened = new ClassPath(classpath, 8)) {
      path = opened;
      for (String name : classes) {
        all.add(examine(name));
      }
    }
    return all;
  }

  private Found examine(String name) {
    Found found = new Found();
    found.name = name;
    List<ClassNode> lineage = new ArrayList<>();
    addLineage(name.replace('.', '/'), lineage);
    ClassNode own = lineage.get(0);
    boolean junit3 =
        lineage.stream().anyMatch(node -> node.name.equals("junit/framework/TestCase"))
            && lineage.stream()
                .noneMatch(node -> has(node.visibleAnnotations, "org/junit/runner/RunWith"));
    boolean concrete = (own.access & Opcodes.ACC_ABSTRACT) == 0;
    // Neither annotation is inherited.
    boolean ignored = concrete && has(own.visibleAnnotations, IGNORE);
    boolean disabled = concrete && isDisabled(own.name);
    Set<String> signatures = new HashSet<>();
    Set<String> overridden = new HashSet<>();
    for (ClassNode node : lineage) {
      boolean inClass = (node.access & Opcodes.ACC_INTERFACE) == 0;
      for (MethodNode method : node.methods) {
        List<AnnotationNode> marks = method.visibleAnnotations;
        // In JUnit 5, but not in 4, a method that overrides a test is none unless it says so.
        boolean jupiter = signatures.add(method.name + method.desc) && has(marks, TESTABLE);
        boolean skipped =
            jupiter ? disabled || has(marks, DISABLED) : ignored || !junit3 && has(marks, IGNORE);
        if ((method.access & Opcodes.ACC_SYNTHETIC) == 0
            && (jupiter || inClass && isTest(method, junit3))
            && overridden.add(method.name)
            && !skipped) {
          if (node == own) {
            found.declared.add(method.name);
          }
          if (concrete) {
            (jupiter ? found.jupiter : found.runs).put(method.name, node.name.replace('/', '.'));
          }
        }
      }
    }
    return found;
  }

  /** The class and its supertypes, short of the JDK's. */
  private void addLineage(String name, List<ClassNode> lineage) {
    ClassNode node = node(name);
    if (node != null && !lineage.contains(node)) {
      lineage.add(node);
      addLineage(node.superName, lineage);
      node.interfaces.forEach(parent -> addLineage(parent, lineage));
    }
  }

  /** JUnit 5 disables a class's nested classes with it. */
  private boolean isDisabled(String name) {
    ClassNode node = node(name);
    int nesting = name.lastIndexOf('$');
    return node != null && has(node.visibleAnnotations, DISABLED)
        || nesting > 0 && isDisabled(name.substring(0, nesting));
  }

  private ClassNode node(String name) {
    if (!nodes.containsKey(name)) {
      ClassNode node = null;
      if (name != null && path.has(name)) {
        node = new ClassNode();
        new ClassReader(path.bytes(name).get()).accept(node, ClassReader.SKIP_CODE);
      }
      nodes.put(name, node);
    }
    return nodes.get(name);
  }

  private boolean isTest(MethodNode method, boolean junit3) {
    if (junit3) {
      return method.name.startsWith("test")
          && method.desc.equals("()V")
          && (method.access & Opcodes.ACC_PUBLIC) != 0;
    }
    return has(method.visibleAnnotations, "org/junit/Test")
        || has(method.visibleAnnotations, "org/junit/experimental/theories/Theory");
  }

  private boolean has(List<AnnotationNode> annotations, String wanted) {
    return has(annotations, wanted, new HashSet<>());
  }

  /** JUnit 5 looks at the annotations of annotations too. */
  private boolean has(List<AnnotationNode> annotations, String wanted, Set<String> seen) {
    for (AnnotationNode each :
        annotations == null ? Collections.<AnnotationNode>emptyList() : annotations) {
      String name = each.desc.substring(1, each.desc.length() - 1);
      ClassNode node = seen.add(name) ? node(name) : null;
      if (name.equals(wanted) || node != null && has(node.visibleAnnotations, wanted, seen)) {
        return true;
      }
    }
    return false;
  }
}
