package tiltyard.services;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.CodeSizeEvaluator;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * A class with all its mutants compiled in, each behind a switch in the runner's {@code Probe}.
 *
 * <p>It gains no member, and has exactly the original's jumps, in their order: EvoSuite numbers
 * them and throws when one has run 10,000 times. It does not count switches, so we branch by those.
 */
final class Schema {
  /** Leaves room below the JVM's 64 KB for what EvoSuite adds. */
  private static final int LARGEST_METHOD = 32_000;

  /** For each of ==, !=, <, >=, > and <=, the relations that satisfy it; see {@code Probe}. */
  private static final int[] RELATIONS = {2, 5, 1, 6, 4, 3};

  private static final int TAKEN = 16;

  private final MutantFactory mutants;
  private final Map<Integer, MutantEdit> edits = new HashMap<>();

  /** The numbers of the mutants that can be switched on. The others only report being reached. */
  final BitSet switchable = new BitSet();

  final byte[] bytes;

  /** The mutants are given by their numbers, and the control's probe follows them. */
  Schema(MutantFactory mutants, Map<Integer, MutationSite> sites, int control, ClassPath path) {
    this.mutants = mutants;
    ClassNode type = ProbeCode.read(mutants.original);
    ClassNode spare = ProbeCode.read(mutants.original);
    for (int i = 0; i < type.methods.size(); i++) {
      MethodNode method = type.methods.get(i);
      Map<Integer, MutationSite> own = MutationSite.within(method, sites);
      weave(method, own);
      LoopProbes.add(type.name, method);
      CodeSizeEvaluator size = new CodeSizeEvaluator(null);
      method.accept(size);
      if (size.getMaxSize() > LARGEST_METHOD) {
        own.keySet().forEach(switchable::clear);
        method = spare.methods.get(i);
        ProbeCode.markReach(method, own);
        type.methods.set(i, method);
      }
      ProbeCode.markEntry(method, control);
    }
    bytes = ProbeCode.write(type, new FrameWriter(type.version, path));
  }

  private void weave(MethodNode method, Map<Integer, MutationSite> sites) {
    Map<AbstractInsnNode, List<Integer>> byInstruction = new LinkedHashMap<>();
    sites.forEach(
        (id, site) -> {
          List<AbstractInsnNode> changed = site.instructions(method);
          edits.put(id, MutantEdit.between(method, changed, mutated(site)));
          switchable.set(id, edits.get(id) != null);
          changed.forEach(at -> byInstruction.computeIfAbsent(at, k -> new ArrayList<>()).add(id));
        });
    byInstruction.forEach((at, ids) -> weave(method.instructions, at, ids));
  }

  private MethodNode mutated(MutationSite site) {
    ClassNode type = new ClassNode();
    new ClassReader(mutants.methodAlone(site)).accept(type, ClassReader.SKIP_FRAMES);
    return type.methods.get(0);
  }

  private void weave(InsnList code, AbstractInsnNode at, List<Integer> ids) {
    List<Integer> branches = new ArrayList<>();
    for (int id : ids) {
      if (!switchable.get(id)) {
        code.insertBefore(at, ProbeCode.hit(id));
      } else if (at instanceof JumpInsnNode) {
        branches.add(id);
      } else {
        LabelNode after = new LabelNode();
        code.insertBefore(at, alternative(id, edits.get(id).replacement(at), after));
        code.insert(at, after);
      }
    }
    if (!branches.isEmpty()) {
      code.insertBefore(at, condition(at, branches));
      ((JumpInsnNode) at).setOpcode(Opcodes.IFNE);
    }
  }

  /** Runs the replacement and goes on at {@code after} if the mutant is on, else falls through. */
  private static InsnList alternative(int id, List<AbstractInsnNode> replacement, LabelNode after) {
    LabelNode on = new LabelNode();
    LabelNode off = new LabelNode();
    InsnList code = new InsnList();
    String compared = addReturnedValues(code, replacement);
    code.add(new LdcInsnNode(id));
    code.add(ProbeCode.call("on", "(" + compared + "I)Z"));
    code.add(new LookupSwitchInsnNode(off, new int[] {1}, new LabelNode[] {on}));
    code.add(on);
    replacement.forEach(code::add);
    int last = code.getLast().getOpcode();
    if (last != Opcodes.ATHROW && (last < Opcodes.IRETURN || last > Opcodes.RETURN)) {
      code.add(new InsnNode(Opcodes.ICONST_0));
      code.add(new LookupSwitchInsnNode(after, new int[0], new LabelNode[0]));
    }
    code.add(off);
    return code;
  }

  /**
   * If the replacement returns a constant, pushes that and the original's value, since the mutant
   * makes no difference where they are the same. Returns their descriptors.
   */
  private static String addReturnedValues(InsnList code, List<AbstractInsnNode> replacement) {
    if (replacement.size() != 3 || replacement.get(0).getOpcode() != Opcodes.POP) {
      return "";
    }
    AbstractInsnNode value = replacement.get(1);
    int returning = replacement.get(2).getOpcode();
    boolean isConstant =
        value.getOpcode() >= Opcodes.ACONST_NULL && value.getOpcode() <= Opcodes.LDC;
    if (!isConstant || returning != Opcodes.IRETURN && returning != Opcodes.ARETURN) {
      return "";
    }
    code.add(new InsnNode(Opcodes.DUP));
    code.add(value.clone(Collections.emptyMap()));
    return returning == Opcodes.IRETURN ? "II" : "Ljava/lang/Object;Ljava/lang/Object;";
  }

  /** Turns a jump's operands into a number that is not zero if the jump is to be taken. */
  private InsnList condition(AbstractInsnNode jump, List<Integer> ids) {
    InsnList code = new InsnList();
    code.add(new IntInsnNode(Opcodes.BIPUSH, relations(jump.getOpcode())));
    code.add(ProbeCode.call("compare", "(" + MutantEdit.operands(jump.getOpcode()) + "I)I"));
    for (int id : ids) {
      code.add(new LdcInsnNode(id << 3 | relations(edits.get(id).opcode(jump))));
      code.add(ProbeCode.call("branch", "(II)I"));
    }
    code.add(new IntInsnNode(Opcodes.BIPUSH, TAKEN));
    code.add(new InsnNode(Opcodes.IAND));
    return code;
  }

  private static int relations(int opcode) {
    int first = opcode >= Opcodes.IFNULL ? Opcodes.IFNULL : Opcodes.IFEQ;
    return RELATIONS[(opcode - first) % RELATIONS.length];
  }
}
