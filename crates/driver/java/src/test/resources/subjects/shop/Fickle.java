package shop;

import java.io.File;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.HashSet;

/** Only {@link #twice} gives the same result whenever and wherever it is called. */
public class Fickle {
  private enum Side {
    LEFT,
    RIGHT,
    UP,
    DOWN,
    IN,
    OUT
  }

  private static int calls;

  public int twice(int n) {
    return 2 * n;
  }

  public int year() {
    return LocalDate.now().getYear();
  }

  public long elapsed() {
    long start = System.currentTimeMillis();
    return System.currentTimeMillis() - start;
  }

  public int identity() {
    return System.identityHashCode(String.class);
  }

  public boolean coin(int ignored) {
    return Math.random() < 0.5;
  }

  public void gamble(int ignored) {
    if (Math.random() < 0.5) {
      throw new IllegalStateException();
    }
  }

  public int count() {
    return ++calls;
  }

  public String order() {
    return new HashSet<>(Arrays.asList(Side.values())).toString();
  }

  public String folder() {
    return new File("").getAbsolutePath();
  }
}
