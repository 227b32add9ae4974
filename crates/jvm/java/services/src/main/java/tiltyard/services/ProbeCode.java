package tiltyard.services;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Copies of a class that report to the runner's {@code Probe}. None gains a member, which
 * reflection would see, or a jump, which EvoSuite would count.
 */
final class ProbeCode {
  static final String PROBE = "org/jacoco/tiltyard/Probe";

  private ProbeCode() {}

  /**
   * With a probe before each instruction that a mutant changes. One more probe opens every method:
   * it is the positive control.
   */
  static byte[] reach(byte[] original, Map<Integer, MutationSite> sites, int control) {
    ClassNode type = read(original);
    for (MethodNode method : type.methods) {
      markReach(method, MutationSite.within(method, sites));
      markEntry(method, control);
    }
    return write(type, new ClassWriter(0));
  }

  static void markReach(MethodNode method, Map<Integer, MutationSite> sites) {
    Map<Integer, List<AbstractInsnNode>> changed = new LinkedHashMap<>();
    sites.forEach((probe, site) -> changed.put(probe, site.instructions(method)));
    changed.forEach(
        (probe, all) -> all.forEach(at -> method.instructions.insertBefore(at, hit(probe))));
  }

  static void markEntry(MethodNode method, int probe) {
    if (method.instructions.size() > 0) {
      method.instructions.insert(hit(probe));
    }
  }

  static byte[] write(ClassNode type, ClassWriter writer) {
    // A probe's number needs room on the stack.
    type.methods.forEach(method -> method.maxStack++);
    type.accept(writer);
    return writer.toByteArray();
  }

  static InsnList hit(int probe) {
    InsnList code = new InsnList();
    code.add(new LdcInsnNode(probe));
    code.add(call("hit", "(I)V"));
    return code;
  }

  static MethodInsnNode call(String name, String descriptor) {
    return new MethodInsnNode(Opcodes.INVOKESTATIC, PROBE, name, descriptor, false);
  }

  static ClassNode read(byte[] bytes) {
    ClassNode type = new ClassNode();
    new ClassReader(bytes).accept(type, ClassReader.EXPAND_FRAMES);
    return type;
  }
}
