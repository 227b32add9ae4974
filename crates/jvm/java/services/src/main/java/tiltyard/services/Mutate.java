package tiltyard.services;

import java.io.IOException;
import java.util.Base64;
import java.util.List;

/** Makes one mutant as a class file of its own. */
final class Mutate {
  List<String> classpath;
  int java;
  List<String> operators;
  MutationSite site;

  String call() throws IOException, Refusal {
    try (ClassPath path = new ClassPath(classpath, java)) {
      byte[] bytes = new MutantFactory(site.type, operators, path).whole(site);
      return Base64.getEncoder().encodeToString(bytes);
    }
  }
}
