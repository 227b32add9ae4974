package tiltyard.catalogue.basic;

import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;

@SetteSnippetContainer(
    category = "B4",
    goal = "Arrays as inputs",
    inputFactoryContainer = B4_Arrays_Inputs.class)
public final class B4_Arrays {
  private B4_Arrays() {
    throw new UnsupportedOperationException("Static class");
  }

  /** The array must have one length. */
  @SetteRequiredStatementCoverage(100)
  public static int exactLength(int[] numbers) {
    if (numbers != null && numbers.length == 7) {
      return 1;
    }
    return 0;
  }

  /** Three elements are related to each other. */
  @SetteRequiredStatementCoverage(100)
  public static int relatedElements(int[] a) {
    if (a.length >= 3 && a[0] > 10 && a[1] == 2 * a[0] && a[2] == a[0] + a[1]) {
      return 1;
    }
    return 0;
  }

  /** The index is an input too, and a store may or may not hit the element that is read. */
  @SetteRequiredStatementCoverage(100)
  public static int symbolicIndex(int i, int j) {
    int[] cells = new int[64];
    cells[i & 63] = 5;
    if (i != j && j > 1000 && cells[j & 63] == 5) {
      return 1;
    }
    return 0;
  }

  /** Six elements must rise, which one random array in 720 does. */
  @SetteRequiredStatementCoverage(100)
  public static int ascending(int[] a) {
    if (a.length < 6) {
      return -1;
    }
    for (int i = 1; i < a.length; i++) {
      if (a[i - 1] >= a[i]) {
        return 0;
      }
    }
    return 1;
  }

  /** An array of arrays whose rows differ in length. */
  @SetteRequiredStatementCoverage(100)
  public static int jagged(int[][] rows) {
    if (rows.length == 2 && rows[0].length == 1 && rows[1].length == 3 && rows[1][2] == 9) {
      return 1;
    }
    return 0;
  }
}
