package sample;

/** Holds coins, up to a capacity. */
public class Purse {
  private final int capacity;
  private int coins;

  public Purse() {
    this(10);
  }

  public Purse(int capacity) {
    if (capacity < 0) {
      throw new IllegalArgumentException("negative capacity");
    }
    this.capacity = capacity;
  }

  /** Adds coins if they all fit, and says whether they did. */
  public boolean add(int more) {
    if (more < 0 || more > capacity - coins) {
      return false;
    }
    coins += more;
    return true;
  }

  public int coins() {
    return coins;
  }
}
