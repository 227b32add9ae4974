package tiltyard.fast;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Learns from the JVM's class definitions which classes have state, and who loads the target. */
final class Census {
  private final String target;
  private final Map<String, Set<String>> statefulByRealm = new HashMap<>();
  private final List<ClassLoader> targetLoaders = new ArrayList<>();
  private boolean systemHasTarget;
  private boolean strangerHasTarget;

  Census(String target) {
    this.target = target;
  }

  /** Takes in what has been defined, and returns the new classes with state. */
  List<Agent.Definition> update(Generation generation) {
    List<Agent.Definition> stateful = new ArrayList<>();
    for (Agent.Definition defined; (defined = Agent.next()) != null; ) {
      String realm = generation.realms.get(defined.loader);
      if (defined.name.equals(target)) {
        if (realm != null) {
          targetLoaders.add(defined.loader);
        } else if (defined.loader == ClassLoader.getSystemClassLoader()) {
          systemHasTarget = true;
        } else {
          strangerHasTarget = true;
        }
      }
      if (realm != null && defined.hasState && !isGenerated(defined.name)) {
        stateful(realm).add(defined.name);
        stateful.add(defined);
      }
    }
    return stateful;
  }

  /**
   * The classes with state that any generation has needed in this realm, in order of first need.
   */
  Set<String> stateful(String realm) {
    Set<String> names = statefulByRealm.get(realm);
    if (names == null) {
      names = new LinkedHashSet<>();
      statefulByRealm.put(realm, names);
    }
    return names;
  }

  /** The loaders of the current generation that have defined the class under test. */
  List<ClassLoader> targetLoaders() {
    return targetLoaders;
  }

  /** Fails if tests may be using a copy of the class under test that we cannot renew. */
  void check(Generation generation) throws Unsure {
    if (generation.hasForeignAgent) {
      throw new Unsure("EvoSuite runs without its separate class loader");
    }
    // EvoSuite loads a serializable class a second time, only to read its serial number.
    boolean excused = generation.usesEvoSuite() && !targetLoaders.isEmpty();
    if (strangerHasTarget || systemHasTarget && !excused) {
      throw new Unsure("the class under test is loaded by a class loader that is not ours");
    }
  }

  /** Proxies and mocks have no class file, and hold only tables of methods. */
  private static boolean isGenerated(String name) {
    return ClassLoader.getSystemResource(name.replace('.', '/').concat(".class")) == null;
  }
}
