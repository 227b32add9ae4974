package tiltyard.services;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;

/**
 * What a mutant has in the place of some instructions. It is read from PIT's own output, so that no
 * operator is written a second time here.
 */
final class MutantEdit {
  private final Map<AbstractInsnNode, List<AbstractInsnNode>> replacements = new HashMap<>();

  private MutantEdit() {}

  /**
   * The edit, or null unless the methods differ only in that each changed instruction has become
   * straight-line code, or another condition on the same operands.
   */
  static MutantEdit between(
      MethodNode original, List<AbstractInsnNode> changed, MethodNode mutated) {
    List<AbstractInsnNode> before = code(original);
    List<AbstractInsnNode> after = code(mutated);
    int growth = after.size() - before.size();
    int length = growth / changed.size() + 1;
    if (growth % changed.size() != 0 || length < 0) {
      return null;
    }
    MutantEdit edit = new MutantEdit();
    int next = 0;
    for (AbstractInsnNode instruction : before) {
      if (changed.contains(instruction)) {
        List<AbstractInsnNode> replacement = after.subList(next, next += length);
        if (!fits(instruction, replacement)) {
          return null;
        }
        edit.replacements.put(instruction, replacement);
      } else if (instruction.getOpcode() != after.get(next++).getOpcode()) {
        return null;
      }
    }
    return edit;
  }

  /** A copy of the straight-line code that replaces an instruction. */
  List<AbstractInsnNode> replacement(AbstractInsnNode changed) {
    List<AbstractInsnNode> copy = new ArrayList<>();
    replacements.get(changed).forEach(each -> copy.add(each.clone(Collections.emptyMap())));
    return copy;
  }

  /** The opcode that replaces a conditional jump's. */
  int opcode(AbstractInsnNode jump) {
    return replacements.get(jump).get(0).getOpcode();
  }

  /** The descriptors of what a conditional jump compares, or null for any other instruction. */
  static String operands(int opcode) {
    if (opcode >= Opcodes.IFEQ && opcode <= Opcodes.IF_ICMPLE) {
      return opcode <= Opcodes.IFLE ? "I" : "II";
    }
    if (opcode == Opcodes.IF_ACMPEQ || opcode == Opcodes.IF_ACMPNE) {
      return "Ljava/lang/Object;Ljava/lang/Object;";
    }
    return opcode == Opcodes.IFNULL || opcode == Opcodes.IFNONNULL ? "Ljava/lang/Object;" : null;
  }

  private static boolean fits(AbstractInsnNode changed, List<AbstractInsnNode> replacement) {
    String operands = operands(changed.getOpcode());
    if (operands != null) {
      return replacement.size() == 1 && operands.equals(operands(replacement.get(0).getOpcode()));
    }
    return !branches(changed) && replacement.stream().noneMatch(MutantEdit::branches);
  }

  private static boolean branches(AbstractInsnNode instruction) {
    return instruction instanceof JumpInsnNode
        || instruction instanceof LookupSwitchInsnNode
        || instruction instanceof TableSwitchInsnNode;
  }

  private static List<AbstractInsnNode> code(MethodNode method) {
    List<AbstractInsnNode> code = new ArrayList<>();
    for (AbstractInsnNode instruction : method.instructions) {
      if (instruction.getOpcode() >= 0) {
        code.add(instruction);
      }
    }
    return code;
  }
}
