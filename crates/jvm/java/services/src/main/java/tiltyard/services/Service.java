package tiltyard.services;

import com.google.gson.FieldNamingPolicy;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Collections;

/**
 * A JVM that stays warm between suites. A request is a line with a ticket, an operation and its
 * JSON; the reply has the ticket and either {@code {"Ok": ...}} or {@code {"Err": "..."}}. Requests
 * are served side by side, so that they share one warming up.
 *
 * <p>Only {@code compile} and {@code diagnose} may be asked of JDK 8; the rest loads PIT, which
 * needs 11.
 */
public final class Service {
  private static final Gson GSON =
      new GsonBuilder()
          .setFieldNamingPolicy(FieldNamingPolicy.LOWER_CASE_WITH_UNDERSCORES)
          .disableHtmlEscaping()
          .create();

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
        String[] request = line.split(" ", 3);
        new Thread(() -> answer(request, replies)).start();
      }
    }
    Runtime.getRuntime().halt(0);
  }

  private static void answer(String[] request, OutputStream replies) {
    String reply;
    try {
      reply = GSON.toJson(Collections.singletonMap("Ok", serve(request[1], request[2])));
    } catch (Refusal refusal) {
      reply = GSON.toJson(Collections.singletonMap("Err", refusal.getMessage()));
    } catch (IOException | RuntimeException | Error failure) {
      Throwable cause = failure.getCause();
      String text = failure + (cause == null ? "" : ": " + cause);
      reply = GSON.toJson(Collections.singletonMap("Err", text));
    }
    try {
      synchronized (replies) {
        replies.write((request[0] + " " + reply + "\n").getBytes(StandardCharsets.UTF_8));
      }
    } catch (IOException harnessGone) {
      Runtime.getRuntime().halt(1);
    }
  }

  private static Object serve(String operation, String json) throws IOException, Refusal {
    switch (operation) {
      case "compile":
        return GSON.fromJson(json, Compile.class).call();
      case "diagnose":
        return GSON.fromJson(json, Diagnose.class).call();
      case "find":
        return GSON.fromJson(json, FindClasses.class).call();
      case "describe":
        return GSON.fromJson(json, Describe.class).call();
      case "instrument":
        return GSON.fromJson(json, Instrument.class).call();
      case "discover":
        return GSON.fromJson(json, DiscoverTests.class).call();
      case "locate":
        return GSON.fromJson(json, Locate.class).call();
      case "pathing":
        return GSON.fromJson(json, PathingJar.class).call();
      case "prepare":
        return GSON.fromJson(json, Prepare.class).call();
      case "mutate":
        return GSON.fromJson(json, Mutate.class).call();
      case "guard":
        return GSON.fromJson(json, AddEscapeProbes.class).call();
      case "inert":
        return GSON.fromJson(json, SafeToInitialise.class).call();
      case "count":
        return GSON.fromJson(json, CountCoverage.class).call();
      case "explain":
        return GSON.fromJson(json, CountProbeGroups.class).call();
      case "survey":
        return GSON.fromJson(json, ListClasses.class).call();
      default:
        throw new Refusal("unknown operation " + operation);
    }
  }
}
