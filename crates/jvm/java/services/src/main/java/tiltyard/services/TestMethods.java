package tiltyard.services;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AnnotationNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** Which methods of a class are tests, and for which framework. */
final class TestMethods {
  static final String RUN_WITH = "org/junit/runner/RunWith";
  private static final String JUPITER = "org/junit/jupiter/api/";
  private static final String IGNORE = "org/junit/Ignore";
  private static final String DISABLED = JUPITER + "Disabled";
  private static final String TESTABLE = "org/junit/platform/commons/annotation/Testable";
  private static final String TESTNG = "org/testng/annotations/Test";
  private static final String[] OF_JUNIT_5 = {
    JUPITER + "Test", JUPITER + "TestTemplate", JUPITER + "TestFactory"
  };
  private static final String[] OF_JUNIT_4 = {
    "org/junit/Test",
    "org/junit/experimental/theories/Theory",
    "com/pholser/junit/quickcheck/Property"
  };

  private final ClassTree tree;

  static final class Test {
    /** With its parameters, if another test has the same name. */
    String method;

    /** As the runner knows it: under JUnit 5 always with its parameters. */
    String signature;

    String declarer;
    int junit;

    /** The annotation that makes it a test of a framework that we do not run, or null. */
    String unsupported;
  }

  TestMethods(ClassTree tree) {
    this.tree = tree;
  }

  /** Those that it declares or inherits, by name, without ignored ones. */
  List<Test> of(ClassNode own) {
    List<ClassNode> supertypes = tree.supertypes(own);
    boolean isJunit3 =
        supertypes.stream().anyMatch(type -> type.name.equals("junit/framework/TestCase"))
            && tree.inherited(own, RUN_WITH) == null;
    boolean isConcrete = (own.access & Opcodes.ACC_ABSTRACT) == 0;
    // Neither annotation is inherited.
    boolean isIgnored = isConcrete && tree.has(own.visibleAnnotations, IGNORE);
    boolean isDisabled = isConcrete && isDisabled(own);
    List<Test> tests = new ArrayList<>();
    Set<String> methods = new HashSet<>();
    Set<String> taken = new HashSet<>();
    for (ClassNode type : supertypes) {
      for (MethodNode method : type.methods) {
        // In JUnit 5, but not in 4, a method that overrides a test is none unless it says so.
        boolean isJupiter = methods.add(signature(method)) && isJupiter(method);
        Test test =
            (method.access & Opcodes.ACC_SYNTHETIC) != 0
                ? null
                : test(type, method, isJupiter, isJunit3);
        List<AnnotationNode> marks = method.visibleAnnotations;
        if (test != null
            && taken.add(test.signature)
            && !(isJupiter
                ? isDisabled || tree.has(marks, DISABLED)
                : isIgnored || !isJunit3 && tree.has(marks, IGNORE))) {
          tests.add(test);
        }
      }
    }
    tests.sort(Comparator.comparing(test -> test.method));
    return tests;
  }

  /** Null if the method is none. */
  private Test test(ClassNode type, MethodNode method, boolean isJupiter, boolean isJunit3) {
    Test test = new Test();
    boolean isInClass = (type.access & Opcodes.ACC_INTERFACE) == 0;
    if (!isJupiter && !(isInClass && isVintage(method, isJunit3))) {
      test.unsupported = isJupiter(method) ? null : otherFramework(type, method);
      if (test.unsupported == null) {
        return null;
      }
    }
    test.junit = isJupiter ? 5 : 4;
    test.declarer = type.name.replace('/', '.');
    test.signature = isJupiter ? signature(method) : method.name;
    test.method = isJupiter && isOverloaded(type, method) ? test.signature : method.name;
    return test;
  }

  /** JUnit 5 disables a class's nested classes with it. */
  private boolean isDisabled(ClassNode type) {
    return type != null
        && (tree.has(type.visibleAnnotations, DISABLED) || isDisabled(tree.outer(type)));
  }

  private boolean isOverloaded(ClassNode declarer, MethodNode method) {
    for (ClassNode type : tree.supertypes(declarer)) {
      for (MethodNode other : type.methods) {
        if (other.name.equals(method.name)
            && !other.desc.equals(method.desc)
            && (isJupiter(other) || isVintage(other, false))) {
          return true;
        }
      }
    }
    return false;
  }

  private boolean isJupiter(MethodNode method) {
    return hasAny(method, OF_JUNIT_5);
  }

  private boolean isVintage(MethodNode method, boolean isJunit3) {
    return isJunit3
        ? method.name.startsWith("test") && isPublicAndPlain(method)
        : hasAny(method, OF_JUNIT_4);
  }

  private String otherFramework(ClassNode type, MethodNode method) {
    AnnotationNode mark = tree.find(method.visibleAnnotations, TESTABLE);
    if (mark == null) {
      mark = tree.find(method.visibleAnnotations, TESTNG);
    }
    // On a class, it makes a test of every method that TestNG has no other use for.
    if (mark == null && method.visibleAnnotations == null && isPublicAndPlain(method)) {
      mark = tree.find(type.visibleAnnotations, TESTNG);
    }
    return mark == null ? null : Type.getType(mark.desc).getClassName();
  }

  private static boolean isPublicAndPlain(MethodNode method) {
    return method.desc.equals("()V")
        && (method.access & Opcodes.ACC_PUBLIC) != 0
        && !method.name.equals("<init>");
  }

  private boolean hasAny(MethodNode method, String[] annotations) {
    for (String annotation : annotations) {
      if (tree.has(method.visibleAnnotations, annotation)) {
        return true;
      }
    }
    return false;
  }

  /** As JUnit 5 writes it, with what {@link Class#getName} gives for each parameter. */
  private static String signature(MethodNode method) {
    StringJoiner signature = new StringJoiner(", ", method.name + "(", ")");
    for (Type type : Type.getArgumentTypes(method.desc)) {
      boolean isArray = type.getSort() == Type.ARRAY;
      signature.add(isArray ? type.getDescriptor().replace('/', '.') : type.getClassName());
    }
    return signature.toString();
  }
}
