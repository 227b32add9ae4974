package tiltyard.services;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Says which of some class path entries hold a file, and what it says in each. */
final class Locate {
  List<String> entries;
  String resource;

  Map<String, String> call() throws IOException {
    Map<String, String> holders = new HashMap<>();
    for (String entry : entries) {
      try (ClassPath path = new ClassPath(Collections.singletonList(entry), 8)) {
        path.load(resource)
            .ifPresent(bytes -> holders.put(entry, new String(bytes, StandardCharsets.ISO_8859_1)));
      }
    }
    return holders;
  }
}
