package tiltyard.services;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AnnotationNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InnerClassNode;
import tiltyard.services.TestMethods.Test;

/** Finds the tests in a suite's class files, without running any of its code. */
final class DiscoverTests {
  private static final String NESTED = "org/junit/jupiter/api/Nested";
  private static final String ENCLOSED = "Lorg/junit/experimental/runners/Enclosed;";

  List<String> classes;
  List<String> classpath;
  private transient ClassTree tree;
  private transient TestMethods methods;

  static final class DiscoveredClass {
    /** The tests that this class declares. */
    final List<Test> declared = new ArrayList<>();

    /** The tests that run on this class, and then on the classes that JUnit 5 runs within it. */
    final List<TestGroup> groups = new ArrayList<>();
  }

  /** The tests that one version of JUnit runs on one class. */
  static final class TestGroup {
    /** The class that JUnit is given. */
    String top;

    /** A nested class is named after the class that it runs in, which may have inherited it. */
    String name;

    final List<Test> tests = new ArrayList<>();
  }

  List<DiscoveredClass> call() throws IOException {
    List<DiscoveredClass> all = new ArrayList<>();
    try (ClassPath path = new ClassPath(classpath, 8)) {
      tree = new ClassTree(path);
      methods = new TestMethods(tree);
      for (String name : classes) {
        all.add(examine(name));
      }
    }
    return all;
  }

  private DiscoveredClass examine(String name) {
    ClassNode type = tree.node(name.replace('.', '/'));
    List<Test> tests = methods.of(type);
    DiscoveredClass found = new DiscoveredClass();
    tests.stream().filter(test -> test.declarer.equals(name)).forEach(found.declared::add);
    if ((type.access & Opcodes.ACC_ABSTRACT) == 0) {
      found.groups.add(group(runnerOf(type).name.replace('/', '.'), name, tests, 4));
      if (!isNested(type)) {
        addJupiter(name, name, type, new ArrayList<>(), found.groups);
      }
    }
    return found;
  }

  private static TestGroup group(String top, String name, List<Test> tests, int junit) {
    TestGroup group = new TestGroup();
    group.top = top;
    group.name = name;
    tests.stream().filter(test -> test.junit == junit).forEach(group.tests::add);
    return group;
  }

  /** Depth first, so that the tests within any class are in a row. */
  private void addJupiter(
      String top, String name, ClassNode type, List<ClassNode> around, List<TestGroup> groups) {
    groups.add(group(top, name, methods.of(type), 5));
    Map<String, ClassNode> nested = new TreeMap<>();
    around.add(type);
    for (ClassNode ancestor : tree.supertypes(type)) {
      for (ClassNode member : tree.members(ancestor)) {
        if (isNested(member) && !around.contains(member)) {
          nested.putIfAbsent(ClassTree.membership(member).innerName, member);
        }
      }
    }
    nested.forEach(
        (simple, member) -> addJupiter(top, name + "$" + simple, member, around, groups));
    around.remove(type);
  }

  /** Whether JUnit 5 runs it within the class that it is a member of. */
  private boolean isNested(ClassNode type) {
    InnerClassNode membership = ClassTree.membership(type);
    int apart = Opcodes.ACC_STATIC | Opcodes.ACC_PRIVATE | Opcodes.ACC_ABSTRACT;
    return membership != null
        && (membership.access & apart) == 0
        && tree.inherited(type, NESTED) != null;
  }

  /** The class whose JUnit 4 runner runs this one's tests: itself, or one around it. */
  private ClassNode runnerOf(ClassNode type) {
    ClassNode outer = tree.outer(type);
    if (outer == null) {
      return type;
    }
    ClassNode top = runnerOf(outer);
    int access = ClassTree.membership(type).access;
    if ((access & Opcodes.ACC_STATIC) == 0) {
      // Only a runner for inner classes could make an instance of it.
      return tree.inherited(top, TestMethods.RUN_WITH) == null ? type : top;
    }
    AnnotationNode runWith = tree.inherited(outer, TestMethods.RUN_WITH);
    boolean isEnclosed = runWith != null && String.valueOf(runWith.values).contains(ENCLOSED);
    return isEnclosed && (access & Opcodes.ACC_PUBLIC) != 0 ? top : type;
  }
}
