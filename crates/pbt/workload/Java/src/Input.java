package bst;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** One input, and what must hold of it. The model is the standard library's map. */
final class Input {
  private final Tree tree;
  private final Tree other;
  private final short key;
  private final short value;

  Input(Tree tree, Tree other, short key, short value) {
    this.tree = tree;
    this.other = other;
    this.key = key;
    this.value = value;
  }

  /** Whether the property holds; empty if this input does not meet its precondition. */
  Optional<Boolean> satisfies(String property) {
    if (!isOrdered(tree) || (property.startsWith("Union") && !isOrdered(other))) {
      return Optional.empty();
    }
    Map<Short, Short> model = new TreeMap<>();
    entries(tree).forEach(entry -> model.put(entry.getKey(), entry.getValue()));
    Tree result;
    switch (property) {
      case "InsertValid":
      case "InsertModel":
        model.put(key, value);
        result = tree.insert(key, value);
        break;
      case "DeleteValid":
      case "DeleteModel":
        model.remove(key);
        result = tree.delete(key);
        break;
      case "UnionValid":
      case "UnionModel":
        entries(other).forEach(entry -> model.putIfAbsent(entry.getKey(), entry.getValue()));
        result = tree.union(other);
        break;
      default:
        throw new IllegalArgumentException("no such property: " + property);
    }
    return Optional.of(
        property.endsWith("Valid")
            ? isOrdered(result)
            : entries(result).equals(new ArrayList<>(model.entrySet())));
  }

  private static boolean isOrdered(Tree tree) {
    List<Map.Entry<Short, Short>> entries = entries(tree);
    for (int at = 1; at < entries.size(); at++) {
      if (entries.get(at - 1).getKey() >= entries.get(at).getKey()) {
        return false;
      }
    }
    return true;
  }

  private static List<Map.Entry<Short, Short>> entries(Tree tree) {
    if (tree == Tree.LEAF) {
      return new ArrayList<>();
    }
    List<Map.Entry<Short, Short>> entries = entries(tree.left);
    entries.add(Map.entry(tree.k, tree.v));
    entries.addAll(entries(tree.right));
    return entries;
  }

  /** As the Rust checker reads it. */
  @Override
  public String toString() {
    return "(" + tree + " " + other + " " + key + " " + value + ")";
  }
}
