package tiltyard.services;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/**
 * Copies of any classes with JaCoCo's probes and {@link LineProbes}, and with no mutants. The line
 * probes of the first class report under the number that follows the last class, and so on.
 */
final class Instrument {
  List<String> classes;
  List<String> classpath;

  Prepare.Reply call() throws IOException {
    Prepare.Reply reply = new Prepare.Reply();
    reply.missing = new ArrayList<>();
    Base64.Encoder base64 = Base64.getEncoder();
    try (ClassPath path = new ClassPath(classpath, 8)) {
      for (String name : classes) {
        byte[] original = path.bytes(name).get();
        Prepare.ClassFiles copies = new Prepare.ClassFiles();
        copies.name = name;
        copies.original = base64.encodeToString(original);
        int number = reply.classes.size();
        byte[] probed =
            LineProbes.add(Jacoco.instrument(original, number), classes.size() + number);
        copies.coverage = base64.encodeToString(probed);
        copies.reach = "";
        copies.schema = "";
        reply.classes.add(copies);
      }
    }
    return reply;
  }
}
