package tiltyard.fast;

import java.io.File;
import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Shows, test by test, that a generation is still as new. While that holds no test can depend on
 * another, so skipping tests and keeping the classes for the next mutant changes no verdict.
 */
final class Watch {
  private static final File[] FOLDERS = {
    new File("."), new File(System.getProperty("java.io.tmpdir"))
  };

  private final Generation generation;
  private final Census census;
  private final Ambient ambient;
  private final Map<ClassLoader, Statics> statics = new IdentityHashMap<>();
  private Set<String> files;

  Watch(Generation generation, Census census, Ambient ambient) {
    this.generation = generation;
    this.census = census;
    this.ambient = ambient;
  }

  /** Before a run; the harness has refilled the folders. */
  void begin() {
    files = files();
  }

  /**
   * Initialises every class with state that tests are known to need, and copies that state. Left to
   * the tests, a cache filled by the test that first loads its class would look like a constant.
   */
  void settle(ClassLoader loader) throws Unsure {
    if (statics.containsKey(loader)) {
      return;
    }
    Statics state = new Statics();
    statics.put(loader, state);
    census.update(generation);
    Deque<String> open = new ArrayDeque<>(census.stateful(generation.realms.get(loader)));
    Set<String> done = new HashSet<>();
    while (!open.isEmpty()) {
      String name = open.poll();
      if (done.add(name)) {
        Class<?> type = initialise(name, loader);
        // An initialiser that changes another class makes the moment of loading matter.
        state.check();
        state.add(type);
        for (Agent.Definition defined : census.update(generation)) {
          open.add(defined.name);
        }
      }
    }
  }

  /** Fails if the test that has just run in this loader left any trace. */
  void check(ClassLoader loader) throws Unsure {
    for (Agent.Definition defined : census.update(generation)) {
      if (statics.containsKey(defined.loader)) {
        throw new Unsure("a class with static state is loaded late: " + defined.name);
      }
    }
    if (statics.containsKey(loader)) {
      statics.get(loader).check();
    }
    // EvoSuite's scaffolding has the JVM's state in hand until its class is done.
    if (loader == generation.loader) {
      ambient.check();
    }
    if (!files.equals(files())) {
      throw new Unsure("a test leaves a file behind");
    }
  }

  private static Class<?> initialise(String name, ClassLoader loader) throws Unsure {
    try {
      return Class.forName(name, true, loader);
    } catch (ClassNotFoundException | Error failed) {
      throw new Unsure(name + " cannot be initialised ahead of the tests");
    }
  }

  private static Set<String> files() {
    Set<String> found = new TreeSet<>();
    for (File folder : FOLDERS) {
      list(folder, found);
    }
    return found;
  }

  private static void list(File folder, Set<String> found) {
    File[] children = folder.listFiles();
    for (File child : children == null ? new File[0] : children) {
      // EvoSuite's mock streams must open something real, and all open this one empty file.
      if (child.getName().startsWith("EvosuiteTmpFile") && child.length() == 0) {
        continue;
      }
      found.add(child + " " + child.length() + " " + child.lastModified());
      if (child.isDirectory() && !Files.isSymbolicLink(child.toPath())) {
        list(child, found);
      }
    }
  }
}
