package tiltyard.services;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.AnnotationNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;

/** What reflection would say of some classes, without running any of their code. */
final class Describe {
  List<String> classes;
  List<String> classpath;

  static final class ClassDeclaration {
    String name;
    int access;
    String parent;
    List<String> interfaces;
    Map<String, Map<String, Object>> annotations;
    final Map<String, Integer> fields = new TreeMap<>();
    final List<Method> methods = new ArrayList<>();
  }

  static final class Method {
    String name;
    int access;
    final List<String> parameters = new ArrayList<>();
    String result;
    Map<String, Map<String, Object>> annotations;
    Integer line;
    boolean returns;
    final List<String> creates = new ArrayList<>();
    final List<String> strings = new ArrayList<>();
  }

  List<ClassDeclaration> call() throws IOException {
    List<ClassDeclaration> all = new ArrayList<>();
    try (ClassPath path = new ClassPath(classpath, 8)) {
      classes.forEach(name -> all.add(declaration(ProbeCode.read(path.bytes(name).get()))));
    }
    return all;
  }

  private static ClassDeclaration declaration(ClassNode type) {
    ClassDeclaration found = new ClassDeclaration();
    found.name = type.name.replace('/', '.');
    found.access = type.access;
    found.parent = String.valueOf(type.superName).replace('/', '.');
    found.interfaces = new ArrayList<>(type.interfaces);
    found.interfaces.replaceAll(name -> name.replace('/', '.'));
    found.annotations = annotations(type.visibleAnnotations);
    type.fields.forEach(field -> found.fields.put(field.name, field.access));
    type.methods.forEach(method -> found.methods.add(method(method)));
    return found;
  }

  private static Method method(MethodNode node) {
    Method found = new Method();
    found.name = node.name;
    found.access = node.access;
    for (Type parameter : Type.getArgumentTypes(node.desc)) {
      found.parameters.add(parameter.getClassName());
    }
    found.result = Type.getReturnType(node.desc).getClassName();
    found.annotations = annotations(node.visibleAnnotations);
    for (AbstractInsnNode step : node.instructions) {
      found.returns |= step.getOpcode() >= Opcodes.IRETURN && step.getOpcode() <= Opcodes.RETURN;
      if (step instanceof LineNumberNode && found.line == null) {
        found.line = ((LineNumberNode) step).line;
      } else if (step.getOpcode() == Opcodes.NEW) {
        found.creates.add(((TypeInsnNode) step).desc.replace('/', '.'));
      } else if (step instanceof LdcInsnNode && ((LdcInsnNode) step).cst instanceof String) {
        found.strings.add(text(((LdcInsnNode) step).cst));
      }
    }
    return found;
  }

  private static Map<String, Map<String, Object>> annotations(List<AnnotationNode> nodes) {
    Map<String, Map<String, Object>> all = new TreeMap<>();
    for (int i = 0; nodes != null && i < nodes.size(); i++) {
      Map<String, Object> elements = new TreeMap<>();
      List<Object> pairs = nodes.get(i).values;
      for (int at = 0; pairs != null && at < pairs.size(); at += 2) {
        elements.put((String) pairs.get(at), texts(pairs.get(at + 1)));
      }
      all.put(Type.getType(nodes.get(i).desc).getClassName(), elements);
    }
    return all;
  }

  /** As text, since JSON has no NaN. */
  private static List<String> texts(Object value) {
    List<String> all = new ArrayList<>();
    if (value instanceof List) {
      ((List<?>) value).forEach(item -> all.add(text(item)));
    } else {
      all.add(text(value));
    }
    return all;
  }

  private static String text(Object value) {
    if (value instanceof Type) {
      return ((Type) value).getClassName();
    }
    // ASM gives an enum constant as its type and its name.
    return value instanceof String[] ? ((String[]) value)[1] : value.toString();
  }
}
