package tiltyard.services;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jacoco.core.internal.flow.ClassProbesAdapter;
import org.jacoco.core.internal.instr.ClassInstrumenter;
import org.jacoco.core.internal.instr.IProbeArrayStrategy;
import org.jacoco.core.internal.instr.InstrSupport;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.pitest.mutationtest.engine.Location;
import org.pitest.mutationtest.engine.MutationDetails;

/**
 * Copies of a class that report to the runner's {@code Probe}. None gains a member, which
 * reflection and redefinition would see, or a jump that runs more often than one of the original's,
 * since EvoSuite throws when a jump has run 10,000 times.
 */
final class Probes {
  private static final String PROBE = "org/jacoco/tiltyard/Probe";

  private Probes() {}

  /** With JaCoCo's probes. Its own runtime cannot start inside EvoSuite's sandbox. */
  static byte[] coverage(byte[] original) {
    int count = coverageProbes(original);
    IProbeArrayStrategy strategy =
        new IProbeArrayStrategy() {
          @Override
          public int storeInstance(MethodVisitor method, boolean initialiser, int variable) {
            InstrSupport.push(method, count);
            method.visitMethodInsn(Opcodes.INVOKESTATIC, PROBE, "coverage", "(I)[Z", false);
            method.visitVarInsn(Opcodes.ASTORE, variable);
            return 1;
          }

          @Override
          public void addMembers(ClassVisitor type, int probes) {}
        };
    ClassWriter writer = new ClassWriter(0);
    instrument(original, strategy, writer);
    return writer.toByteArray();
  }

  /** The size of JaCoCo's probe array. */
  static int coverageProbes(byte[] original) {
    int[] count = {0};
    IProbeArrayStrategy counting =
        new IProbeArrayStrategy() {
          @Override
          public int storeInstance(MethodVisitor method, boolean initialiser, int variable) {
            return 0;
          }

          @Override
          public void addMembers(ClassVisitor type, int probes) {
            count[0] = probes;
          }
        };
    // Not into a tree, which would overwrite JaCoCo's notes on the labels.
    instrument(original, counting, new ClassWriter(0));
    return count[0];
  }

  private static void instrument(byte[] original, IProbeArrayStrategy strategy, ClassVisitor out) {
    boolean frames = InstrSupport.needsFrames(InstrSupport.getMajorVersion(original));
    new ClassReader(original)
        .accept(
            new ClassProbesAdapter(new ClassInstrumenter(strategy, out), frames),
            ClassReader.EXPAND_FRAMES);
  }

  /**
   * With a probe before each instruction that a mutant changes, and with its loops counted. One
   * more probe, numbered after the mutants, opens every method: it is the positive control.
   */
  static byte[] reach(byte[] original, List<MutationDetails> mutants) {
    ClassNode type = read(original);
    for (MethodNode method : type.methods) {
      AbstractInsnNode[] instructions = method.instructions.toArray();
      for (int id = 0; id < mutants.size(); id++) {
        if (holds(method, mutants.get(id))) {
          // PIT counts labels, lines and frames too, and from 1.
          for (int index : mutants.get(id).getId().getIndexes()) {
            if (instructions[index - 1].getOpcode() < 0) {
              throw new IllegalStateException("no instruction at " + mutants.get(id).getId());
            }
            method.instructions.insertBefore(instructions[index - 1], hit(id));
          }
        }
      }
      if (instructions.length > 0) {
        method.instructions.insert(hit(mutants.size()));
      }
    }
    return withLoopsCounted(type);
  }

  /**
   * A mutant that says when its method runs, so that we know it was met, with its loops counted.
   */
  static byte[] guarded(byte[] mutated, MutationDetails mutant, int id) {
    ClassNode type = read(mutated);
    for (MethodNode method : type.methods) {
      if (holds(method, mutant)) {
        method.instructions.insert(hit(id));
      }
    }
    return withLoopsCounted(type);
  }

  private static byte[] withLoopsCounted(ClassNode type) {
    for (MethodNode method : type.methods) {
      method.maxStack++;
      Set<LabelNode> behind = new HashSet<>();
      for (AbstractInsnNode instruction : method.instructions.toArray()) {
        if (instruction instanceof LabelNode) {
          behind.add((LabelNode) instruction);
        } else if (instruction instanceof JumpInsnNode
            && behind.contains(((JumpInsnNode) instruction).label)) {
          method.instructions.insertBefore(instruction, call("tick", "()V"));
        }
      }
    }
    ClassWriter writer = new ClassWriter(0);
    type.accept(writer);
    return writer.toByteArray();
  }

  private static boolean holds(MethodNode method, MutationDetails mutant) {
    Location place = mutant.getId().getLocation();
    return method.name.equals(place.getMethodName()) && method.desc.equals(place.getMethodDesc());
  }

  private static InsnList hit(int id) {
    InsnList code = new InsnList();
    code.add(new LdcInsnNode(id));
    code.add(call("hit", "(I)V"));
    return code;
  }

  private static MethodInsnNode call(String name, String descriptor) {
    return new MethodInsnNode(Opcodes.INVOKESTATIC, PROBE, name, descriptor, false);
  }

  private static ClassNode read(byte[] bytes) {
    ClassNode type = new ClassNode();
    new ClassReader(bytes).accept(type, ClassReader.EXPAND_FRAMES);
    return type;
  }
}
