package tiltyard.services;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.pitest.bytecode.analysis.ClassTree;
import org.pitest.classinfo.ClassByteArraySource;
import org.pitest.classinfo.ClassName;
import org.pitest.mutationtest.build.MutationInterceptor;
import org.pitest.mutationtest.config.PluginServices;
import org.pitest.mutationtest.config.ReportOptions;
import org.pitest.mutationtest.config.SettingsFactory;
import org.pitest.mutationtest.engine.Mutater;
import org.pitest.mutationtest.engine.MutationDetails;
import org.pitest.mutationtest.engine.gregor.GregorMutater;
import org.pitest.mutationtest.engine.gregor.config.Mutator;

/** The mutants of one class: PIT's engine, with the operators and filters that it uses unasked. */
final class Mutants {
  /** In the order of the class's lines. */
  final List<MutationDetails> details = new ArrayList<>();

  private final Mutater mutater;

  Mutants(String name, byte[] bytes, ClassPath path) {
    ClassByteArraySource source = path::bytes;
    // The group that PIT calls DEFAULTS is another set.
    mutater = new GregorMutater(source, method -> true, Mutator.newDefaults());
    ReportOptions options = new ReportOptions();
    // As on PIT's command line; without it every copy of a finally block is mutated apart.
    options.setDetectInlinedCode(true);
    options.setFeatures(Collections.emptyList());
    MutationInterceptor filters =
        new SettingsFactory(options, PluginServices.makeForContextLoader())
            .getInterceptor()
            .createInterceptor(options, null, source, null, null, null);
    filters.initialise(null);
    filters.begin(ClassTree.fromBytes(bytes));
    details.addAll(filters.intercept(mutater.findMutations(ClassName.fromString(name)), mutater));
    filters.end();
    details.sort(
        Comparator.comparingInt(MutationDetails::getLineNumber)
            .thenComparing(MutationDetails::getId));
  }

  byte[] bytes(MutationDetails mutant) {
    return mutater.getMutation(mutant.getId()).getBytes();
  }
}
