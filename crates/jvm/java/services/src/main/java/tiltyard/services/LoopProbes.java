package tiltyard.services;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * Lets the runner's {@code EndlessLoops} prove a loop endless. A new local variable counts the laps
 * since the method last did anything but compute and read. If the other variables then repeat,
 * nothing can ever change.
 */
final class LoopProbes {
  private static final String LOOPS = "org/jacoco/tiltyard/EndlessLoops";

  /** The variables are shown once in 2 to the power of this many laps. */
  private static final int STRIDE_BITS = 10;

  private static final List<String> STRING_READERS =
      Arrays.asList(
          "charAt", "codePointAt", "length", "isEmpty", "indexOf", "lastIndexOf", "startsWith");

  private LoopProbes() {}

  /** Takes a method with expanded frames, which must be computed anew afterwards. */
  static void add(String owner, MethodNode method) {
    List<FrameNode> heads = loopHeads(method);
    if (heads.isEmpty()) {
      return;
    }
    int laps = method.maxLocals;
    method.maxLocals += 2;
    for (AbstractInsnNode instruction : method.instructions.toArray()) {
      if (!onlyReads(owner, instruction)) {
        method.instructions.insertBefore(instruction, restart(laps));
      }
    }
    for (int loop = 0; loop < heads.size(); loop++) {
      method.instructions.insert(heads.get(loop), lap(loop, heads.get(loop), laps));
    }
    method.instructions.insert(restart(laps));
  }

  /** The frames at the targets of backward jumps, where they say all that the method holds. */
  private static List<FrameNode> loopHeads(MethodNode method) {
    List<FrameNode> heads = new ArrayList<>();
    Set<LabelNode> behind = new HashSet<>();
    for (AbstractInsnNode instruction : method.instructions) {
      if (instruction instanceof LabelNode) {
        behind.add((LabelNode) instruction);
      } else if (instruction instanceof JumpInsnNode
          && behind.remove(((JumpInsnNode) instruction).label)) {
        AbstractInsnNode next = ((JumpInsnNode) instruction).label;
        while (next.getOpcode() < 0 && !(next instanceof FrameNode)) {
          next = next.getNext();
        }
        if (next instanceof FrameNode && canShow((FrameNode) next)) {
          heads.add((FrameNode) next);
        }
      }
    }
    return heads;
  }

  private static boolean canShow(FrameNode frame) {
    return frame.stack.isEmpty()
        && frame.local.stream()
            .noneMatch(type -> type instanceof LabelNode || type == Opcodes.UNINITIALIZED_THIS);
  }

  private static boolean onlyReads(String owner, AbstractInsnNode instruction) {
    int opcode = instruction.getOpcode();
    if (instruction instanceof MethodInsnNode) {
      MethodInsnNode call = (MethodInsnNode) instruction;
      return call.owner.equals(ProbeCode.PROBE)
          || call.owner.equals("java/lang/Math") && !call.name.equals("random")
          || call.owner.equals("java/lang/String") && STRING_READERS.contains(call.name);
    }
    if (instruction instanceof FieldInsnNode) {
      // Reading another class's static field may run its initialiser.
      return opcode == Opcodes.GETFIELD
          || opcode == Opcodes.GETSTATIC && ((FieldInsnNode) instruction).owner.equals(owner);
    }
    // A `new` is marked by the call of its constructor, which must follow.
    return (opcode < Opcodes.IASTORE || opcode > Opcodes.SASTORE)
        && opcode != Opcodes.INVOKEDYNAMIC
        && opcode != Opcodes.MONITORENTER
        && opcode != Opcodes.MONITOREXIT;
  }

  private static InsnList restart(int laps) {
    InsnList code = new InsnList();
    code.add(new InsnNode(Opcodes.LCONST_0));
    code.add(new VarInsnNode(Opcodes.LSTORE, laps));
    return code;
  }

  /** It branches by a switch, as {@link Schema} must. */
  private static InsnList lap(int loop, FrameNode frame, int laps) {
    LabelNode show = new LabelNode();
    LabelNode after = new LabelNode();
    InsnList code = new InsnList();
    code.add(new VarInsnNode(Opcodes.LLOAD, laps));
    code.add(new InsnNode(Opcodes.LCONST_1));
    code.add(new InsnNode(Opcodes.LADD));
    code.add(new InsnNode(Opcodes.DUP2));
    code.add(new VarInsnNode(Opcodes.LSTORE, laps));
    code.add(new InsnNode(Opcodes.L2I));
    code.add(new LdcInsnNode((1 << STRIDE_BITS) - 1));
    code.add(new InsnNode(Opcodes.IAND));
    code.add(new LookupSwitchInsnNode(after, new int[] {0}, new LabelNode[] {show}));
    code.add(show);
    code.add(new LdcInsnNode((long) loop));
    code.add(call(LOOPS, "show", "(J)V"));
    int slot = 0;
    for (Object type : frame.local) {
      slot += show(code, type, slot);
    }
    code.add(new VarInsnNode(Opcodes.LLOAD, laps));
    code.add(new LdcInsnNode(STRIDE_BITS));
    code.add(new InsnNode(Opcodes.LSHR));
    code.add(call(LOOPS, "shown", "(J)V"));
    code.add(after);
    return code;
  }

  /** Shows the variable in a slot, and returns its size. */
  private static int show(InsnList code, Object frameType, int slot) {
    if (frameType == Opcodes.TOP) {
      return 1;
    }
    Type type = typeOf(frameType);
    code.add(new VarInsnNode(type.getOpcode(Opcodes.ILOAD), slot));
    if (type == Type.FLOAT_TYPE) {
      code.add(call("java/lang/Float", "floatToRawIntBits", "(F)I"));
    } else if (type == Type.DOUBLE_TYPE) {
      code.add(call("java/lang/Double", "doubleToRawLongBits", "(D)J"));
    }
    if (type == Type.INT_TYPE || type == Type.FLOAT_TYPE) {
      code.add(new InsnNode(Opcodes.I2L));
    }
    code.add(call(LOOPS, "show", type.getSort() == Type.OBJECT ? "(Ljava/lang/Object;)V" : "(J)V"));
    return type.getSize();
  }

  private static Type typeOf(Object frameType) {
    List<Object> primitives =
        Arrays.asList(Opcodes.INTEGER, Opcodes.LONG, Opcodes.FLOAT, Opcodes.DOUBLE);
    int place = primitives.indexOf(frameType);
    return Type.getType(place < 0 ? "Ljava/lang/Object;" : "IJFD".substring(place, place + 1));
  }

  private static MethodInsnNode call(String owner, String name, String descriptor) {
    return new MethodInsnNode(Opcodes.INVOKESTATIC, owner, name, descriptor, false);
  }
}
