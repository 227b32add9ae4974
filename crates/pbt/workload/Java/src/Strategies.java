package bst;

import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;

/**
 * Two generators. The naive one follows the types: any shape, any keys. Most of its trees are out
 * of order, and are discarded. The tuned one builds only ordered trees, from so few keys that they
 * often meet.
 */
final class Strategies {
  private static final short KEYS = 32;
  private static final int MOST_ENTRIES = 16;
  private static final int DEPTH = 4;

  private Strategies() {}

  static Arbitrary<Input> named(String name) {
    Arbitrary<Short> any = Arbitraries.shorts();
    switch (name) {
      case "JqwikNaive":
        Arbitrary<Tree> shape = anyTree(DEPTH);
        return Combinators.combine(shape, shape, any, any).as(Input::new);
      case "JqwikTuned":
        Arbitrary<Short> key = Arbitraries.shorts().between((short) 0, (short) (KEYS - 1));
        Arbitrary<short[]> entry = Combinators.combine(key, any).as((k, v) -> new short[] {k, v});
        Arbitrary<Tree> tree = entry.list().ofMaxSize(MOST_ENTRIES - 1).map(Strategies::ordered);
        return Combinators.combine(tree, tree, key, any).as(Input::new);
      default:
        throw new IllegalArgumentException("no such strategy: " + name);
    }
  }

  private static Arbitrary<Tree> anyTree(int depth) {
    Arbitrary<Tree> leaf = Arbitraries.just(Tree.LEAF);
    if (depth == 0) {
      return leaf;
    }
    Arbitrary<Tree> child = anyTree(depth - 1);
    Arbitrary<Short> any = Arbitraries.shorts();
    return Arbitraries.oneOf(
        List.of(leaf, Combinators.combine(child, any, any, child).as(Tree::new)));
  }

  /** An ordered tree, made without the code under test: the first entry is the root. */
  private static Tree ordered(List<short[]> entries) {
    if (entries.isEmpty()) {
      return Tree.LEAF;
    }
    short[] root = entries.get(0);
    List<short[]> below = new ArrayList<>();
    List<short[]> above = new ArrayList<>();
    for (short[] entry : entries) {
      if (entry[0] != root[0]) {
        (entry[0] < root[0] ? below : above).add(entry);
      }
    }
    return new Tree(ordered(below), root[0], root[1], ordered(above));
  }
}
