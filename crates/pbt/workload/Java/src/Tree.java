package bst;

/** A binary search tree, and the bugs that can be switched on in it. */
final class Tree {
  static final Tree LEAF = new Tree(null, (short) 0, (short) 0, null);

  final Tree left;
  final short k;
  final short v;
  final Tree right;

  Tree(Tree left, short k, short v, Tree right) {
    this.left = left;
    this.k = k;
    this.v = v;
    this.right = right;
  }

  Tree insert(short key, short value) {
    if (this == LEAF) {
      return new Tree(LEAF, key, value, LEAF);
    }
    if (key < k) {
      /*| descend [insert] */
      return new Tree(left.insert(key, value), k, v, right);
      /*|| insert_loses_right */
      /*|
      return new Tree(left.insert(key, value), k, v, LEAF);
      */
      /* |*/
    }
    if (key > k) {
      return new Tree(left, k, v, right.insert(key, value));
    }
    /*| replace [insert] */
    return new Tree(left, k, value, right);
    /*|| insert_keeps_old_value */
    /*|
    return new Tree(left, k, v, right);
    */
    /*|| insert_repeats_key */
    /*|
    return new Tree(left, k, v, right.insert(key, value));
    */
    /* |*/
  }

  Tree delete(short key) {
    if (this == LEAF) {
      return LEAF;
    }
    if (key < k) {
      return new Tree(left.delete(key), k, v, right);
    }
    if (key > k) {
      /*| search [delete] */
      return new Tree(left, k, v, right.delete(key));
      /*|| delete_turns_left */
      /*|
      return new Tree(left.delete(key), k, v, right);
      */
      /* |*/
    }
    if (right == LEAF) {
      return left;
    }
    Tree next = right.least();
    /*| successor [delete] */
    return new Tree(left, next.k, next.v, right.withoutLeast());
    /*|| delete_keeps_successor */
    /*|
    return new Tree(left, next.k, next.v, right);
    */
    /*|| delete_keeps_value */
    /*|
    return new Tree(left, next.k, v, right.withoutLeast());
    */
    /* |*/
  }

  private Tree least() {
    return left == LEAF ? this : left.least();
  }

  private Tree withoutLeast() {
    if (left != LEAF) {
      return new Tree(left.withoutLeast(), k, v, right);
    }
    /*| least [delete] */
    return right;
    /*|| delete_loses_subtree */
    /*|
    return LEAF;
    */
    /* |*/
  }

  /** The entries of both. Where both have a key, the value is that of this tree. */
  Tree union(Tree other) {
    if (this == LEAF) {
      return other;
    }
    Tree theirs = other.split(k, v);
    /*| merge [union] */
    return new Tree(left.union(theirs.left), k, v, right.union(theirs.right));
    /*|| union_prefers_other */
    /*|
    return new Tree(left.union(theirs.left), k, theirs.v, right.union(theirs.right));
    */
    /*|| union_swaps_halves */
    /*|
    return new Tree(left.union(theirs.right), k, v, right.union(theirs.left));
    */
    /* |*/
  }

  /** The same entries with {@code key} at the root, where it has {@code absent} if it is new. */
  private Tree split(short key, short absent) {
    if (this == LEAF) {
      return new Tree(LEAF, key, absent, LEAF);
    }
    if (key < k) {
      Tree parts = left.split(key, absent);
      return new Tree(parts.left, key, parts.v, new Tree(parts.right, k, v, right));
    }
    if (key > k) {
      Tree parts = right.split(key, absent);
      return new Tree(new Tree(left, k, v, parts.left), key, parts.v, parts.right);
    }
    /*| pivot [union] */
    return this;
    /*|| union_keeps_pivot */
    /*|
    return new Tree(left, k, v, new Tree(LEAF, k, v, right));
    */
    /* |*/
  }

  @Override
  public String toString() {
    return this == LEAF ? "E" : "(T " + left + " " + k + " " + v + " " + right + ")";
  }
}
