package tiltyard.services;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.pitest.classinfo.ClassName;
import org.pitest.mutationtest.engine.Location;
import org.pitest.mutationtest.engine.MutationIdentifier;

/** PIT's identifier of a mutant, in a form that the harness can store and send back. */
final class MutationSite {
  String type;
  String method;
  String descriptor;
  List<Integer> indexes;
  String mutator;

  static MutationSite of(MutationIdentifier id) {
    MutationSite site = new MutationSite();
    site.type = id.getClassName().asJavaName();
    site.method = id.getLocation().getMethodName();
    site.descriptor = id.getLocation().getMethodDesc();
    site.indexes = new ArrayList<>(id.getIndexes());
    site.mutator = id.getMutator();
    return site;
  }

  /** Those of one class's numbered sites that lie in a method. */
  static Map<Integer, MutationSite> within(MethodNode method, Map<Integer, MutationSite> sites) {
    Map<Integer, MutationSite> own = new TreeMap<>(sites);
    own.values().removeIf(site -> !site.isIn(method.name, method.desc));
    return own;
  }

  MutationIdentifier id() {
    return new MutationIdentifier(
        Location.location(ClassName.fromString(type), method, descriptor), indexes, mutator);
  }

  boolean isIn(String name, String itsDescriptor) {
    return method.equals(name) && descriptor.equals(itsDescriptor);
  }

  /** What the mutant changes in its method, which must be as it was read. */
  List<AbstractInsnNode> instructions(MethodNode holder) {
    List<AbstractInsnNode> changed = new ArrayList<>();
    for (int index : indexes) {
      // PIT counts labels, lines and frames too, and from 1.
      AbstractInsnNode instruction = holder.instructions.get(index - 1);
      while (instruction.getOpcode() < 0) {
        instruction = instruction.getNext();
      }
      changed.add(instruction);
    }
    return changed;
  }
}
