package tiltyard.fast;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Learns from the JVM's class definitions which classes have state, and who loads the target. */
final class Census {
  private final Set<String> targets;
  private final Map<String, Set<String>> statefulByRealm = new HashMap<>();
  private boolean realmHasTarget;
  private boolean hasForeignAgent;
  private boolean systemHasTarget;
  private boolean strangerHasTarget;

  Census(Set<String> targets) {
    this.targets = targets;
  }

  /** Takes in what has been defined, and returns the new classes with state. */
  List<Agent.Definition> update(Generation generation) {
    List<Agent.Definition> stateful = new ArrayList<>();
    for (Agent.Definition defined; (defined = Agent.next()) != null; ) {
      String realm = generation.realms.get(defined.loader);
      // Mockito's agent rewrites classes of the JDK too, and stays for good.
      hasForeignAgent |= defined.name.endsWith("bytebuddy.agent.Installer");
      if (targets.contains(defined.name)) {
        if (realm != null) {
          realmHasTarget = true;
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

  /** Fails if tests may be using a copy of the class under test that we cannot renew. */
  void check(Generation generation) throws Unsure {
    if (generation.hasForeignAgent) {
      throw new Unsure("EvoSuite runs without its separate class loader");
    }
    if (hasForeignAgent) {
      throw new Unsure("the suite attaches an agent to the JVM");
    }
    // EvoSuite loads a serializable class a second time, only to read its serial number.
    boolean excused = generation.usesEvoSuite() && realmHasTarget;
    if (strangerHasTarget || systemHasTarget && !excused) {
      throw new Unsure("the class under test is loaded by a class loader that is not ours");
    }
  }

  /** Proxies and mocks have no class file, and hold only tables of methods. */
  private static boolean isGenerated(String name) {
    return ClassLoader.getSystemResource(name.replace('.', '/').concat(".class")) == null;
  }
}
