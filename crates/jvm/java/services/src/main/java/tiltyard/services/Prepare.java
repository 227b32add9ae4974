package tiltyard.services;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.pitest.mutationtest.engine.MutationDetails;

/** Finds a subject's mutants, and makes the instrumented copies of its classes. */
final class Prepare {
  String name;

  /** The subject's entries, then the class library of a JDK 8, which has classes that ours lost. */
  List<String> classpath;

  /** The version of the JDK that will run the class. */
  int java;

  boolean nested;
  boolean mutate;
  List<String> operators;
  MutantSample sample;

  static final class MutantSample {
    int size;
    long seed;
  }

  static final class Reply {
    final List<ClassFiles> classes = new ArrayList<>();
    List<Mutant> mutants = new ArrayList<>();
    List<String> missing;
  }

  /** One class, in Base64. */
  static final class ClassFiles {
    String name;
    String original;
    String coverage;
    String reach;
    String schema;
  }

  static final class Mutant {
    int id;
    String method;
    int line;
    String operator;
    String description;
    MutationSite site;
    boolean switchable;
  }

  Reply call() throws IOException, Refusal {
    ClassChecks.checkArchives(classpath);
    try (ClassPath path = new ClassPath(classpath, java)) {
      List<String> names = ClassChecks.classes(name, nested, java, path);
      Reply reply = new Reply();
      reply.missing = new MissingDependencies(path, java).check(names);
      Map<String, MutantFactory> factories = new LinkedHashMap<>();
      for (String each : names) {
        factories.put(each, new MutantFactory(each, operators, path));
        if (mutate) {
          factories.get(each).find().forEach(found -> add(found, reply.mutants));
        }
      }
      reply.mutants = sampled(reply.mutants);
      factories.forEach((each, factory) -> reply.classes.add(copies(each, factory, reply, path)));
      return reply;
    }
  }

  private void add(MutationDetails details, List<Mutant> all) {
    Mutant mutant = new Mutant();
    mutant.id = all.size() + 1;
    mutant.site = MutationSite.of(details.getId());
    String inner = mutant.site.type.substring(name.length());
    mutant.method = (inner.isEmpty() ? "" : inner + ".") + details.getMethod();
    mutant.line = details.getLineNumber();
    mutant.operator = details.getMutator().substring(details.getMutator().lastIndexOf('.') + 1);
    mutant.description = details.getDescription();
    all.add(mutant);
  }

  /** The JDK specifies both the generator and the shuffle, so a seed means the same everywhere. */
  private List<Mutant> sampled(List<Mutant> all) {
    if (sample == null || sample.size >= all.size()) {
      return all;
    }
    Collections.shuffle(all, new Random(sample.seed * 31 + name.hashCode()));
    List<Mutant> some = new ArrayList<>(all.subList(0, sample.size));
    some.sort(Comparator.comparingInt(mutant -> mutant.id));
    return some;
  }

  /** A mutant's probe is its place in the list. */
  private static ClassFiles copies(
      String type, MutantFactory factory, Reply reply, ClassPath path) {
    List<Mutant> mutants = reply.mutants;
    Map<Integer, MutationSite> sites = new TreeMap<>();
    for (int probe = 0; probe < mutants.size(); probe++) {
      if (mutants.get(probe).site.type.equals(type)) {
        sites.put(probe, mutants.get(probe).site);
      }
    }
    Schema schema = new Schema(factory, sites, mutants.size(), path);
    schema.switchable.stream().forEach(probe -> mutants.get(probe).switchable = true);
    Base64.Encoder base64 = Base64.getEncoder();
    ClassFiles copies = new ClassFiles();
    copies.name = type;
    copies.original = base64.encodeToString(factory.original);
    copies.coverage =
        base64.encodeToString(Jacoco.instrument(factory.original, reply.classes.size()));
    copies.reach = base64.encodeToString(ProbeCode.reach(factory.original, sites, mutants.size()));
    copies.schema = base64.encodeToString(schema.bytes);
    return copies;
  }
}
