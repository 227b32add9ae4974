package org.jacoco.core.internal.analysis;

import java.lang.reflect.Field;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jacoco.core.internal.analysis.filter.Filters;
import org.jacoco.core.internal.flow.ClassProbesAdapter;
import org.jacoco.core.internal.flow.MethodProbesVisitor;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;

/**
 * Numbers the branches that JaCoCo counts as covered, so that those of two suites can be united.
 * JaCoCo only counts them; this needs its internals, and so lies in its package.
 */
public final class BranchNumbers extends ClassAnalyzer {
  private final boolean[] probes;
  private final List<Integer> taken;
  private final List<Integer> lines;

  private BranchNumbers(String name, boolean[] probes, List<Integer> lines, List<Integer> taken) {
    super(new ClassCoverageImpl(name, 0, false), probes, new StringPool());
    this.probes = probes;
    this.taken = taken;
    this.lines = lines;
  }

  /** Adds the line of each of a class's branches. A branch's number is its index there. */
  public static void collect(
      byte[] bytes, boolean[] probes, List<Integer> lines, List<Integer> taken) {
    ClassReader reader = new ClassReader(bytes);
    BranchNumbers numbers = new BranchNumbers(reader.getClassName(), probes, lines, taken);
    if ((reader.getAccess() & Opcodes.ACC_SYNTHETIC) == 0) {
      reader.accept(new ClassProbesAdapter(numbers, false), 0);
    }
  }

  @Override
  public MethodProbesVisitor visitMethod(
      int access, String name, String descriptor, String signature, String[] exceptions) {
    InstructionsBuilder builder = new InstructionsBuilder(probes);
    return new MethodAnalyzer(builder) {
      @Override
      public void accept(MethodNode method, MethodVisitor visitor) {
        super.accept(method, visitor);
        number(method, builder.getInstructions());
      }
    };
  }

  private void number(MethodNode method, Map<AbstractInsnNode, Instruction> instructions) {
    MethodCoverageCalculator calculator = new MethodCoverageCalculator(instructions);
    Filters.all().filter(method, this, calculator);
    calculator.calculate(new MethodCoverageImpl(method.name, method.desc, null));
    Set<?> ignored = (Set<?>) field(calculator, "ignored");
    for (AbstractInsnNode node : method.instructions) {
      Instruction instruction = instructions.get(node);
      int branches = instruction == null ? 0 : instruction.getBranchCounter().getTotalCount();
      if (branches == 0 || ignored.contains(node)) {
        continue;
      }
      BitSet covered = (BitSet) field(instruction, "coveredBranches");
      covered.stream().forEach(branch -> taken.add(lines.size() + branch));
      int line = Math.max(instruction.getLine(), 0);
      lines.addAll(Collections.nCopies(Math.max(branches, labels(node) + 1), line));
    }
  }

  private static int labels(AbstractInsnNode node) {
    if (node instanceof TableSwitchInsnNode) {
      return ((TableSwitchInsnNode) node).labels.size();
    }
    return node instanceof LookupSwitchInsnNode ? ((LookupSwitchInsnNode) node).labels.size() : 1;
  }

  private static Object field(Object owner, String name) {
    try {
      Field field = owner.getClass().getDeclaredField(name);
      field.setAccessible(true);
      return field.get(owner);
    } catch (ReflectiveOperationException otherVersion) {
      throw new IllegalStateException(otherVersion);
    }
  }
}
