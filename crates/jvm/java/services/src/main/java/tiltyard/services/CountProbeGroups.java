package tiltyard.services;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** The lines and methods that each of some groups of probes stands for. */
final class CountProbeGroups {
  /** As for {@link CountCoverage}. */
  List<String> classes;

  List<List<Integer>> groups;

  static final class Reply {
    List<Integer> lines;
    Collection<String> methods;
  }

  List<Reply> call() throws IOException {
    List<Reply> replies = new ArrayList<>();
    CountCoverage count = new CountCoverage();
    count.classes = classes;
    for (List<Integer> group : groups) {
      count.probes = group;
      CountCoverage.Reply counted = count.call();
      Reply reply = new Reply();
      reply.lines = counted.coveredLines;
      reply.methods = counted.coveredMethods;
      replies.add(reply);
    }
    return replies;
  }
}
