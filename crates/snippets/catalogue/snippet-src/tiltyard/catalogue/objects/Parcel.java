package tiltyard.catalogue.objects;

import hu.bme.mit.sette.common.annotations.SetteDependency;

/** Made by a builder. */
@SetteDependency
public final class Parcel {
  private final boolean fragile;
  private final int grams;

  private Parcel(boolean fragile, int grams) {
    this.fragile = fragile;
    this.grams = grams;
  }

  public static Builder builder() {
    return new Builder();
  }

  public boolean isFragile() {
    return fragile;
  }

  public int grams() {
    return grams;
  }
  /** Collects a parcel's properties. */

  public static final class Builder {
    private boolean fragile;
    private int grams;

    private Builder() {}

    public Builder fragile() {
      fragile = true;
      return this;
    }

    public Builder grams(int grams) {
      this.grams = grams;
      return this;
    }

    public Parcel build() {
      return new Parcel(fragile, grams);
    }
  }
}
