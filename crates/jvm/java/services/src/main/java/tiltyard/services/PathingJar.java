package tiltyard.services;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Collectors;

/** Writes a jar that stands for a class path which a command line cannot hold. */
final class PathingJar {
  List<String> entries;
  String out;

  boolean call() throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    String urls =
        entries.stream()
            .map(entry -> new File(entry).toURI().toASCIIString())
            .collect(Collectors.joining(" "));
    manifest.getMainAttributes().put(Attributes.Name.CLASS_PATH, urls);
    new JarOutputStream(new FileOutputStream(out), manifest).close();
    return true;
  }
}
