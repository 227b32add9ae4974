package tiltyard.services;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import org.jacoco.core.analysis.IClassCoverage;
import org.jacoco.core.analysis.ICounter;
import org.jacoco.core.analysis.ILine;
import org.jacoco.core.analysis.IMethodCoverage;
import org.jacoco.core.analysis.ISourceNode;

/** JaCoCo's counters by line and by method, as its own report has them. */
final class Counters {
  String sourceFile;
  final List<Line> lines = new ArrayList<>();
  final List<Method> methods = new ArrayList<>();

  /** Pairs of a class's name and the counter of its lines. */
  final List<List<Object>> classLines = new ArrayList<>();

  /** By a branch's number, its line. */
  List<Integer> branchLines;

  /** {@code all} is the sum of the classes. */
  Counters(Collection<IClassCoverage> classes, ISourceNode all) {
    for (int number = all.getFirstLine(); number <= all.getLastLine(); number++) {
      if (all.getLine(number).getInstructionCounter().getTotalCount() > 0) {
        lines.add(new Line(number, all.getLine(number)));
      }
    }
    List<IClassCoverage> sorted = new ArrayList<>(classes);
    sorted.sort(Comparator.comparing(IClassCoverage::getName));
    for (IClassCoverage type : sorted) {
      String name = type.getName().replace('/', '.');
      sourceFile = type.getSourceFileName();
      classLines.add(Arrays.asList(name, new Counter(type.getLineCounter())));
      type.getMethods().forEach(method -> methods.add(new Method(name, method)));
    }
  }

  static final class Counter {
    final int missed;
    final int covered;

    Counter(ICounter counter) {
      missed = counter.getMissedCount();
      covered = counter.getCoveredCount();
    }
  }

  static final class Line {
    final int line;
    final Counter instructions;
    final Counter branches;

    Line(int number, ILine counters) {
      line = number;
      instructions = new Counter(counters.getInstructionCounter());
      branches = new Counter(counters.getBranchCounter());
    }
  }

  static final class Method {
    final String owner;
    final String name;
    final String descriptor;
    final Integer line;
    final Counter instructions;
    final Counter branches;
    final Counter lines;
    final Counter complexity;

    Method(String owner, IMethodCoverage method) {
      this.owner = owner;
      name = method.getName();
      descriptor = method.getDesc();
      line = method.getFirstLine() < 0 ? null : method.getFirstLine();
      instructions = new Counter(method.getInstructionCounter());
      branches = new Counter(method.getBranchCounter());
      lines = new Counter(method.getLineCounter());
      complexity = new Counter(method.getComplexityCounter());
    }
  }
}
