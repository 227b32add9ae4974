package tiltyard.catalogue.basic;

import hu.bme.mit.sette.common.annotations.SetteRequiredStatementCoverage;
import hu.bme.mit.sette.common.annotations.SetteSnippetContainer;

@SetteSnippetContainer(
    category = "B3",
    goal = "While, for and do loops",
    inputFactoryContainer = B3_Loops_Inputs.class)
public final class B3_Loops {
  private B3_Loops() {
    throw new UnsupportedOperationException("Static class");
  }

  /** The branch needs an exact number of rounds, which only their sum shows. */
  @SetteRequiredStatementCoverage(100)
  public static int exactRounds(int limit) {
    int sum = 0;
    for (int i = 1; i <= limit && i <= 1000; i++) {
      sum += i;
    }
    if (sum == 2701) {
      return 1;
    }
    return 0;
  }

  /** The bound is the input, so some inputs take seconds and unrolling never ends. */
  @SetteRequiredStatementCoverage(100)
  public static int unboundedWhile(long n) {
    long steps = 0;
    while (steps < n) {
      steps++;
    }
    if (steps == 321) {
      return 1;
    }
    return 0;
  }

  /** The number of rounds depends on the input in no regular way. */
  @SetteRequiredStatementCoverage(100)
  public static int collatz(int start) {
    long n = start;
    int steps = 0;
    do {
      n = n % 2 == 0 ? n / 2 : 3 * n + 1;
      steps++;
    } while (n > 1);
    if (steps == 111) {
      return 1;
    }
    return 0;
  }

  /** A labelled break out of two loops, at one place of 1,600. */
  @SetteRequiredStatementCoverage(100)
  public static int labelledBreak(int target) {
    int found = 0;
    search:
    for (int row = 10; row < 50; row++) {
      for (int column = 10; column < 50; column++) {
        if (row * 1000 + column == target) {
          found = row;
          break search;
        }
      }
    }
    return found;
  }

  /** Each round forks, so there are 2 to the 32nd paths, of which few matter. */
  @SetteRequiredStatementCoverage(100)
  public static int pathExplosion(int bits) {
    int ones = 0;
    for (int i = 0; i < 32; i++) {
      if ((bits >> i & 1) == 1) {
        ones++;
      }
    }
    if (ones == 29) {
      return 1;
    }
    return 0;
  }

  /** It never returns. Nothing need be covered, but the generator must end by itself. */
  @SetteRequiredStatementCoverage(0)
  public static int infiniteLoop(int x) {
    while (true) {
      x++;
    }
  }
}
