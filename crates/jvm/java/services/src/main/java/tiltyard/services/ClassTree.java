package tiltyard.services;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.AnnotationNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InnerClassNode;

/** The supertypes, members and annotations of the classes on a class path, short of the JDK's. */
final class ClassTree {
  private final ClassPath path;
  private final Map<String, ClassNode> nodes = new HashMap<>();

  ClassTree(ClassPath path) {
    this.path = path;
  }

  /** A class by its internal name, without its code, or null. */
  ClassNode node(String name) {
    if (!nodes.containsKey(name)) {
      ClassNode node = null;
      if (name != null && path.has(name)) {
        node = new ClassNode();
        new ClassReader(path.bytes(name).get()).accept(node, ClassReader.SKIP_CODE);
      }
      nodes.put(name, node);
    }
    return nodes.get(name);
  }

  /** The class, then its supertypes. */
  List<ClassNode> supertypes(ClassNode type) {
    List<ClassNode> supertypes = new ArrayList<>();
    addSupertypes(type, supertypes);
    return supertypes;
  }

  private void addSupertypes(ClassNode type, List<ClassNode> supertypes) {
    if (type != null && !supertypes.contains(type)) {
      supertypes.add(type);
      addSupertypes(node(type.superName), supertypes);
      type.interfaces.forEach(parent -> addSupertypes(node(parent), supertypes));
    }
  }

  /** How a class is declared within another, or null if it is no member of one. */
  static InnerClassNode membership(ClassNode type) {
    for (InnerClassNode inner : type.innerClasses) {
      if (inner.name.equals(type.name) && inner.outerName != null) {
        return inner;
      }
    }
    return null;
  }

  /** The class that it is a member of, or null. */
  ClassNode outer(ClassNode type) {
    InnerClassNode membership = membership(type);
    return membership == null ? null : node(membership.outerName);
  }

  /** The classes that are members of this one. */
  List<ClassNode> members(ClassNode type) {
    List<ClassNode> members = new ArrayList<>();
    for (InnerClassNode inner : type.innerClasses) {
      if (type.name.equals(inner.outerName) && node(inner.name) != null) {
        members.add(node(inner.name));
      }
    }
    return members;
  }

  /** An annotation of the class or of a supertype, or null. */
  AnnotationNode inherited(ClassNode type, String wanted) {
    for (ClassNode each : supertypes(type)) {
      AnnotationNode found = find(each.visibleAnnotations, wanted);
      if (found != null) {
        return found;
      }
    }
    return null;
  }

  boolean has(List<AnnotationNode> annotations, String wanted) {
    return find(annotations, wanted) != null;
  }

  /** The annotation that is the wanted one, or that has it in turn, as JUnit 5 allows; or null. */
  AnnotationNode find(List<AnnotationNode> annotations, String wanted) {
    return find(annotations, wanted, new HashSet<>());
  }

  private AnnotationNode find(List<AnnotationNode> annotations, String wanted, Set<String> seen) {
    for (AnnotationNode each :
        annotations == null ? Collections.<AnnotationNode>emptyList() : annotations) {
      String name = each.desc.substring(1, each.desc.length() - 1);
      ClassNode type = seen.add(name) ? node(name) : null;
      if (name.equals(wanted)
          || type != null && find(type.visibleAnnotations, wanted, seen) != null) {
        return each;
      }
    }
    return null;
  }
}
