package tiltyard.services;

import org.jacoco.core.internal.flow.ClassProbesAdapter;
import org.jacoco.core.internal.instr.ClassInstrumenter;
import org.jacoco.core.internal.instr.IProbeArrayStrategy;
import org.jacoco.core.internal.instr.InstrSupport;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * JaCoCo's probes, kept by the runner's {@code Probe}. JaCoCo's own runtime adds members to the
 * class, and cannot start inside EvoSuite's sandbox.
 */
final class Jacoco implements IProbeArrayStrategy {
  private final int number;
  private int probes;

  private Jacoco(int number, int probes) {
    this.number = number;
    this.probes = probes;
  }

  /** A copy of the class that has this number among the measured ones. */
  static byte[] instrument(byte[] original, int number) {
    return new Jacoco(number, probes(original)).apply(original);
  }

  /** The size of a class's probe array. */
  static int probes(byte[] original) {
    Jacoco counting = new Jacoco(0, 0);
    counting.apply(original);
    return counting.probes;
  }

  @Override
  public int storeInstance(MethodVisitor method, boolean initialiser, int variable) {
    InstrSupport.push(method, number);
    InstrSupport.push(method, probes);
    ProbeCode.call("coverage", "(II)[Z").accept(method);
    method.visitVarInsn(Opcodes.ASTORE, variable);
    return 2;
  }

  @Override
  public void addMembers(ClassVisitor type, int count) {
    probes = count;
  }

  private byte[] apply(byte[] original) {
    boolean frames = InstrSupport.needsFrames(InstrSupport.getMajorVersion(original));
    // Not into a tree, which would overwrite JaCoCo's notes on the labels.
    ClassWriter writer = new ClassWriter(0);
    new ClassReader(original)
        .accept(
            new ClassProbesAdapter(new ClassInstrumenter(this, writer), frames),
            ClassReader.EXPAND_FRAMES);
    return writer.toByteArray();
  }
}
