package tiltyard.catalogue.reflection;

import hu.bme.mit.sette.common.annotations.SetteDependency;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Can be seen at run time. */
@SetteDependency
@Retention(RetentionPolicy.RUNTIME)
public @interface Marked {}
