/** A plain subject in the default package. */
public class Tally {
  private int total;

  public void add(int amount) {
    if (amount < 0) {
      throw new IllegalArgumentException();
    }
    total += amount;
  }

  public int getTotal() {
    return total;
  }
}
