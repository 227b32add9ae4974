package tiltyard.services;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.pitest.mutationtest.engine.MutationDetails;

/** Finds a subject's mutants, and makes the instrumented copies of its classes. */
final class Prepare {
  /** The classes under test. */
  List<String> names;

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
    List<String> missing = new ArrayList<>();
  }

  /** One class, in Base64. */
  static final class ClassFiles {
    String name;
    int owner;
    String original;
    String coverage;
    String reach;
    String schema;
  }

  static final class Mutant {
    int id;
    int owner;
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
      Reply reply = new Reply();
      List<List<MutantFactory>> factories = new ArrayList<>();
      for (String name : names) {
        factories.add(factories(name, path, reply));
      }
      for (int owner = 0; mutate && owner < names.size(); owner++) {
        List<Mutant> own = new ArrayList<>();
        for (MutantFactory factory : factories.get(owner)) {
          for (MutationDetails found : factory.find()) {
            own.add(mutant(found, own.size() + 1, owner));
          }
        }
        reply.mutants.addAll(sampled(own, names.get(owner)));
      }
      for (int owner = 0; owner < names.size(); owner++) {
        for (MutantFactory factory : factories.get(owner)) {
          reply.classes.add(copies(factory, owner, reply, path));
        }
      }
      return reply;
    }
  }

  /** For a class under test and those that are measured with it, once they are checked. */
  private List<MutantFactory> factories(String name, ClassPath path, Reply reply)
      throws IOException, Refusal {
    List<String> classes;
    try {
      classes = ClassChecks.classes(name, nested, java, path);
      reply.missing.addAll(new MissingDependencies(path, java).check(classes));
    } catch (Refusal refusal) {
      throw names.size() == 1 ? refusal : new Refusal(name + ": " + refusal.getMessage());
    }
    List<MutantFactory> factories = new ArrayList<>();
    for (String each : classes) {
      factories.add(new MutantFactory(each, operators, path));
    }
    return factories;
  }

  private Mutant mutant(MutationDetails details, int id, int owner) {
    Mutant mutant = new Mutant();
    mutant.id = id;
    mutant.owner = owner;
    mutant.site = MutationSite.of(details.getId());
    String inner = mutant.site.type.substring(names.get(owner).length());
    mutant.method = (inner.isEmpty() ? "" : inner + ".") + details.getMethod();
    mutant.line = details.getLineNumber();
    mutant.operator = details.getMutator().substring(details.getMutator().lastIndexOf('.') + 1);
    mutant.description = details.getDescription();
    return mutant;
  }

  /** The JDK specifies both the generator and the shuffle, so a seed means the same everywhere. */
  private List<Mutant> sampled(List<Mutant> all, String name) {
    if (sample == null || sample.size >= all.size()) {
      return all;
    }
    Collections.shuffle(all, new Random(sample.seed * 31 + name.hashCode()));
    List<Mutant> some = new ArrayList<>(all.subList(0, sample.size));
    some.sort(Comparator.comparingInt(mutant -> mutant.id));
    return some;
  }

  /** A mutant's probe is its place in the list. */
  private static ClassFiles copies(MutantFactory factory, int owner, Reply reply, ClassPath path) {
    String type = factory.name.asJavaName();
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
    copies.owner = owner;
    copies.original = base64.encodeToString(factory.original);
    copies.coverage =
        base64.encodeToString(Jacoco.instrument(factory.original, reply.classes.size()));
    copies.reach = base64.encodeToString(ProbeCode.reach(factory.original, sites, mutants.size()));
    copies.schema = base64.encodeToString(schema.bytes);
    return copies;
  }
}
