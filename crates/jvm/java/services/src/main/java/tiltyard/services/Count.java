package tiltyard.services;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.CoverageBuilder;
import org.jacoco.core.analysis.IClassCoverage;
import org.jacoco.core.data.ExecutionData;
import org.jacoco.core.data.ExecutionDataStore;
import org.jacoco.core.internal.data.CRC64;
import org.objectweb.asm.ClassReader;

/** JaCoCo's line and branch counters for one class, given the probes that were set. */
final class Count {
  String file;
  List<Integer> probes;

  static final class Reply {
    int linesTotal;
    int branchesTotal;
    int branchesCovered;
    final List<Integer> coveredLines = new ArrayList<>();
  }

  Reply call() throws IOException {
    byte[] bytes = Files.readAllBytes(Paths.get(file));
    boolean[] set = new boolean[Probes.coverageProbes(bytes)];
    probes.forEach(probe -> set[probe] = true);
    ExecutionDataStore store = new ExecutionDataStore();
    store.put(new ExecutionData(CRC64.classId(bytes), new ClassReader(bytes).getClassName(), set));
    CoverageBuilder builder = new CoverageBuilder();
    new Analyzer(store, builder).analyzeClass(bytes, file);
    Reply reply = new Reply();
    for (IClassCoverage type : builder.getClasses()) {
      reply.linesTotal = type.getLineCounter().getTotalCount();
      reply.branchesTotal = type.getBranchCounter().getTotalCount();
      reply.branchesCovered = type.getBranchCounter().getCoveredCount();
      for (int line = type.getFirstLine(); line <= type.getLastLine(); line++) {
        if (type.getLine(line).getInstructionCounter().getCoveredCount() > 0) {
          reply.coveredLines.add(line);
        }
      }
    }
    return reply;
  }
}
