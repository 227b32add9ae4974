package tiltyard.services;

import java.io.IOException;
import java.util.List;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Picks the classes that can be initialised early without any test noticing. */
final class SafeToInitialise {
  List<String> classes;
  List<String> classpath;
  int java;

  List<String> call() throws IOException {
    try (ClassPath path = new ClassPath(classpath, java)) {
      classes.removeIf(name -> !path.has(name) || !isSafe(name, path));
    }
    return classes;
  }

  /** Whether its initialiser, and those of its supertypes, only fill their own fields. */
  private static boolean isSafe(String name, ClassPath path) {
    if (name.startsWith("java/")) {
      return true;
    }
    ClassNode type = path.bytes(name).map(ProbeCode::read).orElse(null);
    return type != null
        && type.methods.stream()
            .noneMatch(it -> it.name.equals("<clinit>") && touchesOtherClasses(type, it))
        && isSafe(type.superName, path)
        && type.interfaces.stream().allMatch(parent -> isSafe(parent, path));
  }

  private static boolean touchesOtherClasses(ClassNode type, MethodNode initialiser) {
    for (AbstractInsnNode instruction : initialiser.instructions) {
      int opcode = instruction.getOpcode();
      if (opcode >= Opcodes.INVOKEVIRTUAL && opcode <= Opcodes.INVOKEDYNAMIC) {
        return true;
      }
      if (instruction instanceof FieldInsnNode) {
        FieldInsnNode access = (FieldInsnNode) instruction;
        if (!access.owner.equals(type.name)
            || type.fields.stream().noneMatch(field -> field.name.equals(access.name))) {
          return true;
        }
      }
    }
    return false;
  }
}
