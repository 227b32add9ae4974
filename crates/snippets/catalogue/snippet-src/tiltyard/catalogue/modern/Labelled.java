package tiltyard.catalogue.modern;

import hu.bme.mit.sette.common.annotations.SetteDependency;

/** A generic record. */
@SetteDependency
public record Labelled<T>(String label, T value) {}
