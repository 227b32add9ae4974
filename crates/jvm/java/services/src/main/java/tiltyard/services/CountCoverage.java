package tiltyard.services;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.CoverageBuilder;
import org.jacoco.core.analysis.IClassCoverage;
import org.jacoco.core.analysis.ICounter;
import org.jacoco.core.analysis.ICoverageNode;
import org.jacoco.core.analysis.IMethodCoverage;
import org.jacoco.core.data.ExecutionData;
import org.jacoco.core.data.ExecutionDataStore;
import org.jacoco.core.internal.analysis.BranchNumbers;
import org.jacoco.core.internal.analysis.SourceNodeImpl;
import org.jacoco.core.internal.data.CRC64;
import org.objectweb.asm.ClassReader;

/** JaCoCo's counters for the classes of one source file, given the probes that were set. */
final class CountCoverage {
  /** In Base64. */
  List<String> classes;

  /** Pairs of a class's number and a probe's. */
  List<Integer> probes;

  static final class Reply {
    int linesTotal;
    int branchesTotal;
    int branchesCovered;
    int instructionsCovered;
    final List<Integer> coveredLines = new ArrayList<>();
    List<Integer> coveredBranches = new ArrayList<>();
    final List<Integer> missedLines = new ArrayList<>();
    final SortedSet<String> coveredMethods = new TreeSet<>();
    final SortedSet<String> missedMethods = new TreeSet<>();
    Counters counters;
  }

  Reply call() throws IOException {
    ExecutionDataStore store = new ExecutionDataStore();
    CoverageBuilder builder = new CoverageBuilder();
    Reply reply = new Reply();
    List<Integer> branchLines = new ArrayList<>();
    for (int number = 0; number < classes.size(); number++) {
      byte[] bytes = Base64.getDecoder().decode(classes.get(number));
      boolean[] set = new boolean[Jacoco.probes(bytes)];
      for (int i = 0; i < probes.size(); i += 2) {
        if (probes.get(i) == number) {
          set[probes.get(i + 1)] = true;
        }
      }
      String name = new ClassReader(bytes).getClassName();
      store.put(new ExecutionData(CRC64.classId(bytes), name, set));
      new Analyzer(store, builder).analyzeClass(bytes, name);
      BranchNumbers.collect(bytes, set, branchLines, reply.coveredBranches);
    }
    // A line that two classes share counts once.
    SourceNodeImpl all = new SourceNodeImpl(ICoverageNode.ElementType.SOURCEFILE, "");
    builder.getClasses().forEach(type -> all.increment(type));
    reply.counters = new Counters(builder.getClasses(), all);
    reply.counters.branchLines = branchLines;
    reply.linesTotal = all.getLineCounter().getTotalCount();
    reply.branchesTotal = all.getBranchCounter().getTotalCount();
    reply.branchesCovered = all.getBranchCounter().getCoveredCount();
    if (reply.coveredBranches.size() != reply.branchesCovered) {
      reply.coveredBranches = null;
    }
    reply.instructionsCovered = all.getInstructionCounter().getCoveredCount();
    for (int line = all.getFirstLine(); line <= all.getLastLine(); line++) {
      ICounter code = all.getLine(line).getInstructionCounter();
      if (code.getTotalCount() > 0) {
        (code.getCoveredCount() > 0 ? reply.coveredLines : reply.missedLines).add(line);
      }
    }
    String outer = new ClassReader(Base64.getDecoder().decode(classes.get(0))).getClassName();
    for (IClassCoverage type : builder.getClasses()) {
      String inner = type.getName().substring(outer.length());
      for (IMethodCoverage method : type.getMethods()) {
        boolean ran = method.getMethodCounter().getCoveredCount() > 0;
        (ran ? reply.coveredMethods : reply.missedMethods)
            .add((inner.isEmpty() ? "" : inner + ".") + method.getName() + method.getDesc());
      }
    }
    return reply;
  }
}
