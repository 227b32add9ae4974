package tiltyard.services;

import com.google.gson.Gson;
import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Collections;

/**
 * A JVM that stays warm between suites. A request is a line with an operation and its JSON, and the
 * reply a line of JSON, either {@code {"Ok": ...}} or {@code {"Err": "..."}}.
 *
 * <p>Only {@code compile} may be asked of JDK 8; the rest loads PIT, which needs 11.
 */
public final class Service {
  private static final Gson GSON = new Gson();

  private Service() {}

  /** Serves until the harness closes the pipe. */
  public static void main(String[] args) throws IOException {
    try (BufferedReader requests =
            new BufferedReader(
                new InputStreamReader(
                    new FileInputStream(System.getenv("TILTYARD_REQUESTS")),
                    StandardCharsets.UTF_8));
        OutputStream replies = new FileOutputStream(System.getenv("TILTYARD_REPLIES"))) {
      for (String line; (line = requests.readLine()) != null; ) {
        String[] request = line.split(" ", 2);
        Object reply;
        try {
          reply = Collections.singletonMap("Ok", serve(request[0], request[1]));
        } catch (Refusal refusal) {
          reply = Collections.singletonMap("Err", refusal.getMessage());
        } catch (IOException | RuntimeException | LinkageError | VirtualMachineError failure) {
          Throwable cause = failure.getCause();
          reply = Collections.singletonMap("Err", failure + (cause == null ? "" : ": " + cause));
        }
        replies.write((GSON.toJson(reply) + "\n").getBytes(StandardCharsets.UTF_8));
      }
    }
  }

  private static Object serve(String operation, String json) throws IOException, Refusal {
    switch (operation) {
      case "compile":
        return GSON.fromJson(json, Compile.class).call();
      case "discover":
        return GSON.fromJson(json, Discover.class).call();
      case "locate":
        return GSON.fromJson(json, Locate.class).call();
      case "prepare":
        return GSON.fromJson(json, Prepare.class).call();
      case "count":
        return GSON.fromJson(json, Count.class).call();
      default:
        throw new Refusal("unknown operation " + operation);
    }
  }
}
