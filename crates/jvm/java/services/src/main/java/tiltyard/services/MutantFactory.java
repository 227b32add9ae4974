package tiltyard.services;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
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
import org.pitest.mutationtest.engine.gregor.MethodMutatorFactory;
import org.pitest.mutationtest.engine.gregor.config.Mutator;

/** The mutants of one class: PIT's engine, with the filters that it uses unasked. */
final class MutantFactory {
  final byte[] original;
  final ClassName name;

  private final ClassPath path;
  private final Collection<MethodMutatorFactory> operators;
  private final Map<String, Mutater> byMethod = new HashMap<>();

  /** With no operators named, those that PIT applies then. */
  MutantFactory(String name, List<String> operators, ClassPath path) throws Refusal {
    this.name = ClassName.fromString(name);
    this.path = path;
    original = path.bytes(name).get();
    Collection<String> known = new TreeSet<>(Mutator.allMutatorIds());
    known.add("ALL");
    for (String operator : operators) {
      if (!known.contains(operator)) {
        throw new Refusal("PIT has no operator " + operator + "; choose among " + known);
      }
    }
    // The group that PIT calls DEFAULTS is another set.
    this.operators = operators.isEmpty() ? Mutator.newDefaults() : Mutator.fromStrings(operators);
  }

  /** In the order of the class's lines. */
  List<MutationDetails> find() {
    Mutater mutater = mutater(original);
    ReportOptions options = new ReportOptions();
    // As on PIT's command line; without it every copy of a finally block is mutated apart.
    options.setDetectInlinedCode(true);
    options.setFeatures(Collections.emptyList());
    MutationInterceptor filters =
        new SettingsFactory(options, PluginServices.makeForContextLoader())
            .getInterceptor()
            .createInterceptor(options, null, path::bytes, null, null, null);
    filters.initialise(null);
    filters.begin(ClassTree.fromBytes(original));
    List<MutationDetails> found =
        new ArrayList<>(filters.intercept(mutater.findMutations(name), mutater));
    filters.end();
    found.sort(
        Comparator.comparingInt(MutationDetails::getLineNumber)
            .thenComparing(MutationDetails::getId));
    return found;
  }

  /** The mutated class. */
  byte[] whole(MutationSite site) {
    return mutater(original).getMutation(site.id()).getBytes();
  }

  /**
   * The mutated class with only the mutated method, so that the cost of all mutants does not grow
   * with the square of the class's size.
   */
  byte[] methodAlone(MutationSite site) {
    Mutater mutater =
        byMethod.computeIfAbsent(site.method + site.descriptor, key -> mutater(only(site)));
    return mutater.getMutation(site.id()).getBytes();
  }

  private Mutater mutater(byte[] bytes) {
    ClassByteArraySource source =
        asked ->
            asked.replace('/', '.').equals(name.asJavaName())
                ? Optional.of(bytes)
                : path.bytes(asked);
    return new GregorMutater(source, method -> true, operators);
  }

  private byte[] only(MutationSite site) {
    ClassReader reader = new ClassReader(original);
    // A writer that knows the reader copies code byte for byte, so PIT's indexes hold.
    ClassWriter writer = new ClassWriter(reader, 0);
    reader.accept(
        new ClassVisitor(Opcodes.ASM9, writer) {
          @Override
          public MethodVisitor visitMethod(
              int access, String method, String descriptor, String signature, String[] thrown) {
            return site.isIn(method, descriptor)
                ? super.visitMethod(access, method, descriptor, signature, thrown)
                : null;
          }
        },
        0);
    return writer.toByteArray();
  }
}
