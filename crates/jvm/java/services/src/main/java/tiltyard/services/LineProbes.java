package tiltyard.services;

import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * A probe where each line begins. JaCoCo's probes come after the code that they stand for, so they
 * miss a line that throws or never ends.
 */
final class LineProbes {
  private LineProbes() {}

  /** A copy that reports as the class {@code number}, with each line's number as its probe. */
  static byte[] add(byte[] bytes, int number) {
    ClassNode type = ProbeCode.read(bytes);
    int lastLine = 0;
    for (MethodNode method : type.methods) {
      for (AbstractInsnNode node : method.instructions) {
        if (node instanceof LineNumberNode) {
          lastLine = Math.max(lastLine, ((LineNumberNode) node).line);
        }
      }
    }
    for (MethodNode method : type.methods) {
      for (AbstractInsnNode node : method.instructions.toArray()) {
        if (node instanceof LineNumberNode) {
          insert(method, node, probe(number, lastLine + 1, ((LineNumberNode) node).line));
        }
      }
      method.maxStack += 3;
    }
    return ProbeCode.write(type, new ClassWriter(0));
  }

  private static void insert(MethodNode method, AbstractInsnNode line, InsnList probe) {
    AbstractInsnNode first = line;
    while (first != null && first.getOpcode() < 0) {
      first = first.getNext();
    }
    if (first != null && first.getOpcode() == Opcodes.NEW) {
      // Stack frames name an object that is not yet constructed by the label of its NEW.
      method.instructions.insert(first, probe);
    } else if (first != null) {
      method.instructions.insertBefore(first, probe);
    }
  }

  private static InsnList probe(int number, int size, int line) {
    InsnList code = new InsnList();
    code.add(new LdcInsnNode(number));
    code.add(new LdcInsnNode(size));
    code.add(ProbeCode.call("coverage", "(II)[Z"));
    code.add(new LdcInsnNode(line));
    code.add(new InsnNode(Opcodes.ICONST_1));
    code.add(new InsnNode(Opcodes.BASTORE));
    return code;
  }
}
